import { HitrateError } from "./errors.ts";
import type { Problem } from "./types.ts";

export interface ClientOptions {
  /** By default HITRATE_URL, or http://localhost:8000. */
  url?: string;
  /** By default HITRATE_TOKEN. */
  token?: string;
  /** How many times to try a request again. By default 5. */
  retries?: number;
  /** For one request. By default 60, since the server holds a running decision for 45. */
  timeoutSeconds?: number;
  /** How long `decide` follows a running job. By default 600. */
  maxWaitSeconds?: number;
  fetch?: typeof fetch;
}

interface Send {
  query?: object;
  body?: string | Uint8Array;
  contentType?: string;
}

interface Body {
  error?: Partial<Problem> | null;
  job_id?: string;
  results?: unknown;
}

const FIRST_PAUSE_SECONDS = 0.5;
const LONGEST_BACKOFF_SECONDS = 8;
export const LONGEST_RETRY_AFTER_SECONDS = 120;
export const PASSING_STATUSES = [408, 429, 502, 503, 504];

/** One call to the server, with its retries. */
export class Wire {
  readonly #url: URL;
  readonly #token: string;
  readonly #retries: number;
  readonly #timeoutSeconds: number;
  readonly #fetch: typeof fetch | undefined;

  constructor(options: ClientOptions) {
    const environment = typeof process === "undefined" ? {} : process.env;
    const url = (options.url ?? environment.HITRATE_URL ?? "").trim() || "http://localhost:8000";
    if (!/^https?:\/\/[^@/]+(\/|$)/i.test(url) || !URL.canParse(url)) {
      throw new TypeError("The url (HITRATE_URL) must look like http://localhost:8000.");
    }
    this.#url = new URL(url.endsWith("/") ? url : `${url}/`);
    this.#token = (options.token ?? environment.HITRATE_TOKEN ?? "").trim();
    if (!/^[ -~]+$/.test(this.#token)) {
      throw new TypeError("Pass token or set HITRATE_TOKEN, in printable ASCII. `hitrate token create` makes one.");
    }
    this.#retries = options.retries ?? 5;
    this.#timeoutSeconds = options.timeoutSeconds ?? 60;
    this.#fetch = options.fetch;
  }

  /** The reply's JSON. A batch with rejected items is a reply too. */
  async call<T>(method: string, path: string, send: Send = {}): Promise<T> {
    const url = new URL(`.${path}?${queryString(send.query ?? {})}`, this.#url);
    for (let attempt = 0; ; attempt++) {
      let error: HitrateError;
      let wait: number | undefined = 0;
      try {
        const response = await this.#send(method, url, send);
        const body = parse(await response.text());
        if (body && (response.ok || body.results)) return body as T;
        error = errorOf(response.status, body);
        wait = error.retryAfterSeconds = askedWait(response, error);
      } catch (cause) {
        const message = `No answer from ${url.host}. Is hitrate running at HITRATE_URL?`;
        error = new HitrateError({ code: "unreachable", message }, { cause });
      }
      if (wait === undefined || wait > LONGEST_RETRY_AFTER_SECONDS || attempt >= this.#retries) throw error;
      const backoff = Math.min(FIRST_PAUSE_SECONDS * 2 ** attempt, LONGEST_BACKOFF_SECONDS) * (1 - Math.random() / 2);
      const pause = Math.max(wait, backoff);
      await new Promise((resolve) => setTimeout(resolve, pause * 1000));
    }
  }

  #send(method: string, url: URL, { body, contentType = "application/json" }: Send): Promise<Response> {
    return (this.#fetch ?? fetch)(url, {
      method,
      body,
      headers: { authorization: `Bearer ${this.#token}`, ...(body !== undefined && { "content-type": contentType }) },
      // A redirect can turn a POST into a GET, whose success would pass for a stored write.
      redirect: "manual",
      signal: AbortSignal.timeout(Math.ceil(this.#timeoutSeconds * 1000)),
    });
  }
}

/** JSON.stringify would send NaN or an invalid Date as null, which means that the field was left out. */
export function encode(value: object): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, plain: unknown) {
    const given = this[key];
    if ((typeof given === "number" || given instanceof Date) && !Number.isFinite(Number(given))) {
      throw new TypeError(`${key} is ${String(given)}, which cannot be sent as JSON.`);
    }
    return plain;
  });
}

function queryString(query: object): string {
  const fields = JSON.parse(encode(query)) as Record<string, string | number | boolean | null>;
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])).toString();
}

function parse(text: string): Body | undefined {
  try {
    const body: unknown = JSON.parse(text);
    return typeof body === "object" && body !== null ? body : undefined;
  } catch {
    return undefined;
  }
}

function errorOf(status: number, body: Body | undefined): HitrateError {
  if (body?.error?.code && body.error.message) {
    return new HitrateError(body.error as Problem, { status, jobId: body.job_id });
  }
  const message = `The reply (HTTP ${status}) is not hitrate's. Check HITRATE_URL, and any proxy on the way.`;
  return new HitrateError({ code: "bad_response", message }, { status });
}

/** The least seconds to wait before trying again, or undefined if that would not help. */
function askedWait(response: Response, error: HitrateError): number | undefined {
  if (!PASSING_STATUSES.includes(response.status)) return undefined;
  const header = response.headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  if (!Number.isNaN(seconds)) return seconds;
  // hitrate sends Retry-After whenever waiting helps. A failed judge was retried there already.
  return error.code === "bad_response" ? 0 : undefined;
}
