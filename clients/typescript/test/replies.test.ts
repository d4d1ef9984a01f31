// tests/clients/test_typescript.py starts the mock provider at PROVIDER_URL.
import Anthropic from "@anthropic-ai/sdk";
import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";
import { Client, type ReplyFields } from "../src/index.ts";

const hitrate = new Client();
const provider = process.env.PROVIDER_URL ?? assert.fail("PROVIDER_URL is not set.");
const answer = "Refunds take five days.";
const messages = [{ role: "user" as const, content: "How long do refunds take?" }];

async function stored(reply: object, fields?: ReplyFields) {
  const row = await hitrate.getResult((await hitrate.recordReply(reply, { category: "replies", ...fields })).job_id);
  assert.deepEqual([row.judge, row.answer, row.input_tokens, row.output_tokens], ["some-model-2026", answer, 12, 6]);
  return row;
}

test("OpenAI's replies are recorded", async () => {
  const sdk = new OpenAI({ baseURL: provider, apiKey: "unused" });
  const chat = await sdk.chat.completions.create({ model: "m", messages, logprobs: true });
  for (const reply of [chat, await sdk.responses.create({ model: "m", input: "How long?" })]) {
    const row = await stored(reply, { started: performance.now() - 2000 });
    assert.deepEqual([row.ref, row.signal, row.confidence?.toFixed(4)], [reply.id, "sequence", "0.8187"]);
    assert.ok((row.latency_ms ?? 0) >= 2000);
  }
  const row = await stored(await sdk.chat.completions.create({ model: "m", messages, n: 3 }), { ref: "sampled" });
  assert.deepEqual([row.ref, row.samples], ["sampled", [answer, answer]]);
});

test("Anthropic's reply is recorded without its thinking", async () => {
  const sdk = new Anthropic({ baseURL: provider.replace(/\/v1$/, ""), apiKey: "unused" });
  const row = await stored(await sdk.messages.create({ model: "m", messages, max_tokens: 100 }));
  assert.equal(row.confidence, null);
});

test("a reply that only calls tools has the calls as its answer", async () => {
  const call = { name: "search", arguments: '{"query":"maybe: caf\\u00e9","n":[1,2]}' };
  const input: unknown = JSON.parse(call.arguments);
  const message = { type: "message", model: "m", content: [{ type: "tool_use", name: "search", input }] };
  for (const reply of [
    { model: "m", choices: [{ message: { content: null, tool_calls: [{ function: call }] } }] },
    { model: "m", object: "response", output: [{ type: "function_call", ...call }] },
    message,
  ]) {
    const row = await hitrate.getResult((await hitrate.recordReply(reply, { category: "tools" })).job_id);
    assert.deepEqual([row.answer, row.stance], ['search({"query": "maybe: café", "n": [1, 2]})', "direct"]);
  }
  const chosen = await hitrate.recordReply(message, { category: "tools", choice: "search", confidence: 0.9 });
  assert.equal((await hitrate.getResult(chosen.job_id)).answer, null);
});

test("answer follows its job", async () => {
  const paths: string[] = [];
  const mock: typeof fetch = (url, init) => {
    paths.push((url as URL).pathname);
    return Promise.resolve(Response.json({ job_id: "1", status: init?.method === "POST" ? "running" : "done" }));
  };
  assert.equal((await new Client({ fetch: mock }).answer({ task: "Why?" })).status, "done");
  assert.deepEqual(paths, ["/v1/answer", "/v1/decisions/1"]);
});
