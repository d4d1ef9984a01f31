import type { Problem, Receipts } from "./types.ts";

/** A call that failed. `code` is the server's, or else unreachable, bad_response or still_running. */
export class HitrateError extends Error {
  override name = "HitrateError";
  readonly code: string;
  readonly status: number | undefined;
  readonly jobId: string | undefined;
  /** How long the server asked the caller to wait before trying again. */
  retryAfterSeconds: number | undefined;
  #items: readonly object[] = [];

  constructor(problem: Problem, details: { status?: number; jobId?: string; cause?: unknown } = {}) {
    super(`${problem.code}: ${problem.message}`, details);
    this.code = problem.code;
    this.status = details.status;
    this.jobId = details.jobId;
  }

  /** What the call was writing, with the refs that the client made. Sending it again is harmless. */
  get items(): readonly object[] {
    // Private, so that logging the error does not log users' text.
    return this.#items;
  }

  set items(items: readonly object[]) {
    this.#items = items;
  }
}

/** Some items of a batch were rejected. All the others were taken. */
export class RejectedItems extends HitrateError {
  override name = "RejectedItems";
  readonly receipts: Receipts;
  /** Each rejected item's code and message, by its index in the batch. */
  readonly rejected: ReadonlyMap<number, Problem>;

  constructor(receipts: Receipts) {
    const rejected = receipts.results.flatMap(({ error }, index) => (error ? [[index, error] as const] : []));
    const [index, first] = rejected[0] as readonly [number, Problem];
    const count = `${rejected.length} of ${receipts.results.length} items`;
    const message = `Rejected ${count}. The first is at index ${index}: ${first.message}`;
    super({ code: first.code, message }, { status: 422 });
    this.receipts = receipts;
    this.rejected = new Map(rejected);
  }
}

export async function writing<T>(items: readonly object[], write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (error instanceof HitrateError) error.items = items;
    throw error;
  }
}
