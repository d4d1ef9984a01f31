export { Client } from "./client.ts";
export { HitrateError, RejectedItems } from "./errors.ts";
export { Recorder, type RecorderCounts, type RecorderOptions } from "./recorder.ts";
export type { ReplyFields } from "./replies.ts";
export { assertCheck } from "./testing.ts";
export type * from "./types.ts";
export type { ClientOptions } from "./wire.ts";
