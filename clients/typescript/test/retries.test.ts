import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { Client } from "../src/index.ts";

function refusal(status: number, code: string, retryAfter?: string): Response {
  const headers = retryAfter ? { "retry-after": retryAfter } : undefined;
  return Response.json({ error: { code, message: "No." } }, { status, headers });
}

/** A client that gets these replies and then a good one, and the seconds for which it paused. */
function given(context: TestContext, ...replies: Response[]): [Client, number[]] {
  const pauses: number[] = [];
  context.mock.method(globalThis, "setTimeout", (wake: () => void, milliseconds: number) => {
    pauses.push(milliseconds / 1000);
    wake();
  });
  const fetch = () => Promise.resolve(replies.shift() ?? Response.json({ specs: [] }));
  return [new Client({ token: "token", fetch }), pauses];
}

test("Retry-After is honoured as seconds and as a date", async (context) => {
  const date = new Date(Date.now() + 100_000).toUTCString();
  const [client, pauses] = given(context, refusal(429, "rate_limited", "37"), refusal(503, "overloaded", date));
  assert.deepEqual(await client.listSpecs(), { specs: [] });
  assert.equal(pauses[0], 37);
  assert.ok(Number(pauses[1]) > 70);
});

test("a proxy's errors are retried, and then thrown", async (context) => {
  const [client, pauses] = given(context, ...Array.from({ length: 6 }, () => new Response("Bad", { status: 502 })));
  await assert.rejects(client.listSpecs(), { code: "bad_response", status: 502 });
  assert.equal(pauses.length, 5);
});

test("what waiting cannot mend throws at once", async (context) => {
  const replies = [
    ["judge_unavailable", refusal(503, "judge_unavailable")],
    ["rate_limited", refusal(429, "rate_limited", "86400")],
    ["bad_response", new Response("<h1>Sign in</h1>")],
    ["bad_response", Response.json({ error: "another service's" }, { status: 400 })],
  ] as const;
  const [client, pauses] = given(context, ...replies.map(([, reply]) => reply));
  for (const [code] of replies) await assert.rejects(client.listSpecs(), { code });
  assert.deepEqual(pauses, []);
});

test("NaN and an invalid Date are refused, not sent as null", async (context) => {
  const [client] = given(context);
  await assert.rejects(client.record({ confidence: 0.5, separation: NaN }), /separation is NaN/);
  await assert.rejects(client.reportOutcome({ ref: "a", correct: true, settles_at: new Date("?") }), /settles_at/);
  await assert.rejects(client.binTable({ since: new Date("?") }), /since/);
});

test("a bad setting is named", () => {
  assert.throws(() => new Client({ url: "localhost:8000" }), /HITRATE_URL/);
  assert.throws(() => new Client({ token: "" }), /HITRATE_TOKEN/);
});

test("each outcome gets its own id, which a retry keeps", async (context) => {
  context.mock.method(globalThis, "setTimeout", (wake: () => void) => {
    wake();
  });
  const ids: unknown[][] = [];
  const fetch = (_: unknown, init?: RequestInit) => {
    const sent = [JSON.parse(init?.body as string) as { id: unknown }].flat();
    ids.push(sent.map(({ id }) => id));
    return Promise.resolve(ids.length % 2 ? refusal(503, "overloaded", "1") : Response.json({ results: [] }));
  };
  const client = new Client({ token: "token", fetch });
  const outcome = { ref: "a", correct: true };
  await client.reportOutcome(outcome);
  await client.reportOutcomes([outcome, outcome, { ...outcome, id: "own" }]);
  assert.deepEqual([ids[1], ids[3]], [ids[0], ids[2]]);
  assert.equal(new Set(ids.flat().filter((id) => typeof id === "string")).size, 4);
  assert.equal(ids[2]?.[2], "own");
});
