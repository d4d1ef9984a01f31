import { HitrateError, RejectedItems, writing } from "./errors.ts";
import type { Receipt, Receipts } from "./types.ts";
import { encode, type Wire } from "./wire.ts";

// Well inside the server's limits, and inside the 1 MiB that nginx allows by default.
export const PART_ITEMS = 1_000;
const PART_BYTES = 1_000_000;

/** Send a batch of any size in parts. */
export function sendBatch(wire: Wire, path: string, items: readonly object[], query?: object): Promise<Receipts> {
  return writing(items, async () => {
    const receipts: Receipts = { stored: 0, duplicate: 0, held: 0, skipped: 0, rejected: 0, results: [] };
    // All are encoded first, so that an item that cannot be fails the call before anything is stored.
    for (const part of split(items.map(encode))) {
      for (const result of await sendPart(wire, path, part, query)) {
        receipts[result.status]++;
        receipts.results.push(result);
      }
    }
    if (receipts.rejected) throw new RejectedItems(receipts);
    return receipts;
  });
}

export async function sendPart(wire: Wire, path: string, part: string[], query?: object): Promise<Receipt[]> {
  try {
    return (await wire.call<Receipts>("POST", path, { query, body: `[${part.join(",")}]` })).results;
  } catch (error) {
    if (!(error instanceof HitrateError) || error.status !== 413 || part.length > 1) throw error;
    const unknown = { job_id: null, ref: null, outcome: null, outside_options: null, action: null };
    return [{ ...unknown, status: "rejected", error: { code: "too_large", message: error.message } }];
  }
}

export function* split(items: string[]): Generator<string[]> {
  const utf8 = new TextEncoder();
  let part: string[] = [];
  let size = 0;
  for (const item of items) {
    const bytes = utf8.encode(item).length;
    if (part.length && (part.length === PART_ITEMS || size + bytes > PART_BYTES)) {
      yield part;
      part = [];
      size = 0;
    }
    part.push(item);
    size += bytes + 1;
  }
  if (part.length) yield part;
}
