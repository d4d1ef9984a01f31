// Reading the replies of the OpenAI and Anthropic SDKs, without importing either.
import type { RecordRequest } from "./types.ts";

export interface ReplyFields extends RecordRequest {
  /** `performance.now()` before the call, for its latency. */
  started?: number;
}

interface Call {
  name?: string;
  arguments?: string;
  input?: unknown;
}

interface Part extends Call {
  type?: string;
  text?: string;
  refusal?: string;
  phase?: string;
  logprobs?: { logprob: number }[] | null;
  content?: Part[];
}

interface Choice {
  message?: { content?: string | null; refusal?: string | null; tool_calls?: { function?: Call; custom?: Call }[] | null };
  logprobs?: { content?: Part["logprobs"] } | null;
}

interface Reply extends Part {
  id?: string;
  object?: string;
  model?: string;
  choices?: Choice[];
  output?: Part[];
  stop_reason?: string;
  usage?: Record<string, number | null | undefined> | null;
}

const MOST_SAMPLES = 20;
// Some local servers number their replies from a small range, so a short id will come again.
const SHORTEST_UNIQUE_ID = 16;
// What OpenAI sends for a token that is too unlikely to rank.
const LEAST_LOGPROB = -9999;
const DECIDED = ["answer", "choice", "options", "probabilities"] as const;

/** The fields of the decision that a reply holds. Those that are given take their place. */
export function decisionOf(reply: Reply, { started, ...given }: ReplyFields): RecordRequest {
  const said = read(reply);
  const usage = reply.usage ?? {};
  // Anthropic counts cached tokens apart from the rest.
  const cached = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
  return {
    ref: (reply.id ?? "").length >= SHORTEST_UNIQUE_ID ? reply.id : undefined,
    judge: reply.model,
    input_tokens: usage.prompt_tokens ?? (usage.input_tokens == null ? undefined : usage.input_tokens + cached),
    output_tokens: usage.completion_tokens ?? usage.output_tokens,
    latency_ms: started === undefined ? undefined : Math.round(performance.now() - started),
    ...(said.answer?.trim() || said.abstained ? said : called(reply, given)),
    ...Object.fromEntries(Object.entries<unknown>(given).filter(([, value]) => value !== undefined)),
  };
}

function read(reply: Reply): RecordRequest {
  if (reply.object !== "chat.completion.chunk" && reply.choices?.length) {
    const [first] = reply.choices;
    const [answer, ...others] = reply.choices.map(({ message }) => message?.content || message?.refusal || "");
    return {
      answer,
      samples: unlessEmpty(others.filter(Boolean).slice(0, MOST_SAMPLES)),
      logprobs: logprobsOf(first?.logprobs?.content ?? []),
      abstained: Boolean(first?.message?.refusal) || undefined,
    };
  }
  if (reply.object === "response") {
    const final = ofType(reply.output, "message").filter(({ phase }) => phase !== "commentary");
    const parts = final.flatMap(({ content }) => content ?? []);
    const [texts, refusals] = [ofType(parts, "output_text"), ofType(parts, "refusal")];
    return {
      answer: [...texts.map(({ text }) => text), ...refusals.map(({ refusal }) => refusal)].join(""),
      logprobs: logprobsOf(texts.flatMap(({ logprobs }) => logprobs ?? [])),
      abstained: refusals.length > 0 || undefined,
    };
  }
  if (reply.type === "message" && reply.model) {
    const texts = ofType(reply.content, "text").map(({ text }) => text);
    return { answer: texts.join(""), abstained: reply.stop_reason === "refusal" || undefined };
  }
  throw new TypeError(
    "This is not a whole reply of OpenAI's chat or Responses API, or of Anthropic's. For a stream, pass its final reply.",
  );
}

/** Calls to tools as an answer, one a line, unless the caller says what was decided. */
function called(reply: Reply, given: RecordRequest): RecordRequest {
  const calls = [
    ...(reply.choices?.[0]?.message?.tool_calls ?? []).map((call) => call.function ?? call.custom ?? {}),
    ...ofType(reply.output, "function_call", "custom_tool_call"),
    ...ofType(reply.content, "tool_use"),
  ].filter(({ name }) => name);
  if (!calls.length || DECIDED.some((name) => given[name] != null)) return {};
  const written = calls.map((call) => `${call.name ?? ""}(${writtenArguments(call.arguments ?? call.input)})`);
  // Arguments are data, so their words show no doubt.
  return { answer: written.join("\n"), hedged: false, abstained: false };
}

/** JSON with a space after each comma and colon, as the server writes it for a span. Other text stays as it is. */
function writtenArguments(given: unknown): string {
  const text = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  // The text is respaced and not written anew, which would round a long number such as an id.
  return text.replace(/"(?:[^"\\]|\\.)*"|[,:]|\s+/g, (token) =>
    token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token.trim() && `${token} `,
  );
}

function logprobsOf(tokens: { logprob: number }[]): number[] | undefined {
  return unlessEmpty(tokens.map(({ logprob }) => Math.max(logprob, LEAST_LOGPROB)));
}

function ofType(parts: Part[] | undefined, ...types: string[]): Part[] {
  return (parts ?? []).filter((part) => types.includes(part.type ?? ""));
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length ? items : undefined;
}
