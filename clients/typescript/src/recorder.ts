import { PART_ITEMS, sendPart, split } from "./batches.ts";
import { withId, withRef } from "./client.ts";
import { HitrateError } from "./errors.ts";
import { decisionOf, type ReplyFields } from "./replies.ts";
import type * as types from "./types.ts";
import { type ClientOptions, encode, LONGEST_RETRY_AFTER_SECONDS, PASSING_STATUSES, Wire } from "./wire.ts";

export interface RecorderOptions extends Omit<ClientOptions, "retries" | "maxWaitSeconds"> {
  /** How many items may wait. By default 10,000. */
  maxItems?: number;
  /** How much JSON may wait. By default 32 MiB. */
  maxBytes?: number;
  /** How long an item waits for others. By default 1. */
  intervalSeconds?: number;
  /** The longest that closing or the program's exit waits. By default 5. */
  exitSeconds?: number;
  /** Where losses are reported. By default `console.warn`. */
  warn?: (message: string) => void;
}

/** What became of the items that a recorder was given. */
export interface RecorderCounts {
  sent: number;
  waiting: number;
  /** Those that it gave up on: `buffer_full`, `unsendable`, `closed` or `unsent_at_close`. */
  dropped: number;
  /** Those that the server refused. */
  rejected: number;
  /** The dropped and the rejected, by their code. */
  reasons: Record<string, number>;
}

type Path = "/v1/decisions" | "/v1/outcomes" | "/v1/grades";

const WARNING_SECONDS = 60;
const LONGEST_PAUSE_SECONDS = 8;
const utf8 = new TextEncoder();
const node = typeof process === "undefined" ? undefined : process;

/** Sends decisions, outcomes and grades in batches, in the background. No write waits or throws. */
export class Recorder {
  readonly #wire: Wire;
  readonly #options: Required<Pick<RecorderOptions, "maxItems" | "maxBytes" | "intervalSeconds" | "exitSeconds">>;
  readonly #report: (message: string) => void;
  readonly #queues: Record<Path, string[]> = { "/v1/decisions": [], "/v1/outcomes": [], "/v1/grades": [] };
  readonly #counts: RecorderCounts = { sent: 0, waiting: 0, dropped: 0, rejected: 0, reasons: {} };
  readonly #warnedAt = new Map<string, number>();
  readonly #flushes = new Set<() => void>();
  #closed = false;
  #request: AbortController | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #bytes = 0;
  #failures = 0;
  /** The time, by `performance.now`, before which the server asked for no request. */
  #notBefore = 0;

  constructor(options: RecorderOptions = {}) {
    const { maxItems = 10_000, maxBytes = 32 * 1024 * 1024, intervalSeconds = 1, exitSeconds = 5 } = options;
    this.#options = { maxItems, maxBytes, intervalSeconds, exitSeconds };
    this.#report = options.warn ?? console.warn;
    this.#wire = new Wire({
      // Node cannot begin to exit while a request is open, so a request may last no longer than the exit may.
      timeoutSeconds: exitSeconds,
      ...options,
      // The client's pauses between tries would hold the process open too.
      retries: 0,
      fetch: (url, init) => {
        const signals = [init?.signal, this.#request?.signal].filter((signal) => signal != null);
        return (options.fetch ?? fetch)(url, { ...init, signal: AbortSignal.any(signals) });
      },
    });
    node?.on("beforeExit", this.#beforeExit).on("exit", this.#end);
  }

  /** Queue a decision, and return the ref by which an outcome or a grade can name it. */
  record(decision: types.RecordRequest): string {
    return (this.#add("/v1/decisions", () => withRef(decision)) ?? withRef({})).ref;
  }

  /** Queue a reply of the OpenAI or Anthropic SDK, as `Client.recordReply` stores one, and return its ref. */
  recordReply(reply: object, fields: ReplyFields = {}): string {
    return (this.#add("/v1/decisions", () => withRef(decisionOf(reply, fields))) ?? withRef({})).ref;
  }

  /** Queue an outcome. */
  reportOutcome(outcome: types.OutcomeRequest): void {
    this.#add("/v1/outcomes", () => withId(outcome));
  }

  /** Queue a grade. */
  reportGrade(grade: types.GradeRequest): void {
    this.#add("/v1/grades", () => withId(grade));
  }

  get counts(): RecorderCounts {
    return structuredClone(this.#counts);
  }

  /** Send now, and tell whether the buffer emptied in time. */
  flush(timeoutSeconds = 5): Promise<boolean> {
    if (!this.#counts.waiting) return Promise.resolve(true);
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.#flushes.delete(finish);
        resolve(!this.#counts.waiting);
      };
      const timer = setTimeout(finish, timeoutSeconds * 1000);
      this.#flushes.add(finish);
      this.#failures = 0;
      this.#schedule(0);
    });
  }

  /** Flush for at most `exitSeconds`, stop, and report the totals if anything was lost. */
  async close(): Promise<void> {
    await this.flush(this.#options.exitSeconds);
    this.#end();
  }

  readonly #beforeExit = (): void => {
    // The program may go on after a flush that worked, and then this runs again.
    if (!this.#counts.waiting) return;
    void this.flush(this.#options.exitSeconds).then((emptied) => {
      if (!emptied) this.#end();
    });
  };

  readonly #end = (): void => {
    if (this.#closed) return;
    this.#closed = true;
    this.#request?.abort();
    clearTimeout(this.#timer);
    node?.off("beforeExit", this.#beforeExit).off("exit", this.#end);
    const counts = this.#counts;
    if (counts.waiting) this.#count("dropped", "unsent_at_close", counts.waiting);
    counts.waiting = 0;
    for (const queue of Object.values(this.#queues)) queue.length = 0;
    if (counts.dropped || counts.rejected) {
      const totals = `sent ${counts.sent} items, dropped ${counts.dropped} and had ${counts.rejected} rejected`;
      this.#say(`${totals}: ${JSON.stringify(counts.reasons)}`);
    }
  };

  #add<T extends object>(path: Path, build: () => T): T | undefined {
    let item: T | undefined;
    try {
      // Encoded now, since the caller may go on to change what it passed.
      this.#queue(path, encode((item = build())));
    } catch (error) {
      this.#drop("unsendable", String(error));
    }
    return item;
  }

  #queue(path: Path, body: string): void {
    const { maxItems, maxBytes, intervalSeconds } = this.#options;
    const bytes = utf8.encode(body).length;
    if (this.#closed) {
      this.#drop("closed", "It was written after the recorder closed.");
      return;
    }
    if (this.#counts.waiting >= maxItems || this.#bytes + bytes > maxBytes) {
      this.#drop("buffer_full", "The buffer is at maxItems or maxBytes.");
      return;
    }
    this.#queues[path].push(body);
    this.#bytes += bytes;
    const filling = ++this.#counts.waiting >= Math.min(PART_ITEMS, maxItems / 2) || this.#bytes >= maxBytes / 2;
    if (filling && !this.#failures) this.#schedule(0);
    else if (this.#timer === undefined) this.#schedule(intervalSeconds);
  }

  #schedule(seconds: number): void {
    if (this.#request) return;
    clearTimeout(this.#timer);
    const pause = Math.max(seconds * 1000, this.#notBefore - performance.now());
    this.#timer = setTimeout(() => void this.#sendAll(), pause);
    if (node && !this.#flushes.size) this.#timer.unref();
  }

  async #sendAll(): Promise<void> {
    this.#timer = undefined;
    this.#request = new AbortController();
    let answered = true;
    for (const path of Object.keys(this.#queues) as Path[]) answered &&= await this.#send(path);
    this.#request = undefined;
    this.#failures = answered ? 0 : this.#failures + 1;
    if (!this.#counts.waiting) for (const finish of this.#flushes) finish();
    else if (!answered) this.#schedule(Math.min(2 ** this.#failures / 4, LONGEST_PAUSE_SECONDS));
    else this.#schedule(this.#flushes.size || this.#counts.waiting >= PART_ITEMS ? 0 : this.#options.intervalSeconds);
  }

  /** Send the oldest part of one queue. Returns false if it is kept to be sent again. */
  async #send(path: Path): Promise<boolean> {
    const [part] = split(this.#queues[path]);
    if (!part) return true;
    let problems: types.Problem[];
    try {
      problems = (await sendPart(this.#wire, path, part)).flatMap(({ error }) => error ?? []);
    } catch (error) {
      const known = error instanceof HitrateError;
      if (known && (error.status === undefined || PASSING_STATUSES.includes(error.status))) {
        const asked = Math.min(error.retryAfterSeconds ?? 0, LONGEST_RETRY_AFTER_SECONDS);
        this.#notBefore = performance.now() + asked * 1000;
        if (!this.#closed) this.#warn("will try again", error);
        return false;
      }
      problems = part.map(() => (known ? error : { code: "bad_response", message: String(error) }));
    }
    if (this.#closed) return false;
    for (const body of this.#queues[path].splice(0, part.length)) this.#bytes -= utf8.encode(body).length;
    this.#counts.waiting -= part.length;
    this.#counts.sent += part.length - problems.length;
    for (const problem of problems) {
      this.#count("rejected", problem.code);
      this.#warn("had an item rejected", problem);
    }
    return true;
  }

  #drop(code: string, message: string): void {
    this.#count("dropped", code);
    this.#warn("dropped an item", { code, message });
  }

  #count(kind: "dropped" | "rejected", code: string, items = 1): void {
    this.#counts[kind] += items;
    this.#counts.reasons[code] = (this.#counts.reasons[code] ?? 0) + items;
  }

  #warn(event: string, { code, message }: types.Problem): void {
    const now = performance.now() / 1000;
    if (now < (this.#warnedAt.get(code) ?? -Infinity) + WARNING_SECONDS) return;
    this.#warnedAt.set(code, now);
    this.#say(`${event} (${code}): ${message}`);
  }

  #say(message: string): void {
    try {
      this.#report(`hitrate's recorder ${message}`);
    } catch {
      // A logger that throws must not break the caller. The counts still hold the loss.
    }
  }
}
