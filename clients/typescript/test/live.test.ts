// tests/clients/test_typescript.py starts the server, whose judge obeys "slow" and "fail" in a task.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCheck, Client, HitrateError, type RecordRequest, RejectedItems } from "../src/index.ts";

const hitrate = new Client();
const options = ["keep", "drop"];

async function errorOf(call: Promise<unknown>): Promise<HitrateError> {
  const error = await call.catch((thrown: unknown) => thrown);
  assert.ok(error instanceof HitrateError);
  return error;
}

test("every method reaches its route", async () => {
  const category = "a/b & c?";
  const { job_id, option, action } = await hitrate.decide({ task: "Keep this lead?", options, category });
  assert.deepEqual([option, action], ["keep", "review"]);
  assert.equal((await hitrate.reportAction({ job_id, taken: "approved" })).status, "stored");
  assert.equal((await hitrate.reportActions([{ job_id, taken: "approved" }])).duplicate, 1);
  const occurred_at = new Date("2026-03-01T10:00:00Z");
  assert.equal((await hitrate.reportOutcome({ job_id, best: "keep", occurred_at })).outcome, "hit");
  assert.equal((await hitrate.getResult(job_id)).history[0]?.occurred_at, "2026-03-01T10:00:00Z");

  assert.equal((await hitrate.record({ confidence: 0.7, ref: "own", task: "Secret" })).confidence, 0.7);
  assert.equal((await hitrate.listDecisions({ category, judge: null })).decisions[0]?.job_id, job_id);
  assert.equal((await hitrate.reportOutcomesCsv("id,correct\nlater,true\n", { map: "ref=id" })).held, 1);
  assert.equal((await hitrate.reportOutcomes([{ ref: "never", void: true }], { unmatched: "skip" })).skipped, 1);
  assert.equal((await hitrate.listHeldOutcomes()).held[0]?.ref, "later");

  assert.equal((await hitrate.binTable({ category, since: occurred_at })).tables[0]?.hits, 1);
  assert.deepEqual((await hitrate.report({ until: occurred_at })).tables, []);
  assert.deepEqual((await hitrate.listAlerts({ kind: "auto_lost" })).alerts, []);
  assert.equal((await hitrate.setPolicy({ max_error: 0.1 })).version, 1);
  assert.equal((await hitrate.getPolicy()).max_error, 0.1);
  assert.equal((await hitrate.declareSpec({ name: "halves", edges: [0, 0.5, 1] })).closed, "left");
  assert.equal((await hitrate.listSpecs()).specs.length, 2);
  assert.equal((await hitrate.erase({ ref: "own" })).erased, 1);
});

test("a reviewer finds a decision, and another regrades it", async () => {
  const { job_id } = await hitrate.decide({ task: "Regrade this?", options, category: "regraded" });
  assert.ok(JSON.stringify(await hitrate.listQueue({ category: "regraded" })).includes(job_id));
  await hitrate.reportOutcome({ job_id, correct: true });
  const second = new Client({ token: process.env.REVIEWER_TOKEN });
  assert.equal((await second.regrade({ job_id, correct: false })).result, "miss");
  assert.equal((await hitrate.summariseRegrades()).chosen, 1);
});

test("a lost reply stores once", async () => {
  let calls = 0;
  const flaky = new Client({
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (++calls === 1) throw new TypeError("fetch failed");
      return response;
    },
  });
  await flaky.decide({ task: "Lost on the way back?", options, category: "lost" });
  assert.equal((await hitrate.listDecisions({ category: "lost" })).decisions.length, 1);
});

test("a running job is followed to its end, or until maxWaitSeconds", async () => {
  assert.equal((await hitrate.decide({ task: "slow", options })).status, "done");
  const error = await errorOf(new Client({ maxWaitSeconds: 0 }).decide({ task: "too slow", options }));
  assert.equal(error.code, "still_running");
  assert.equal((await hitrate.getResult(error.jobId ?? "")).task, "too slow");
});

test("a failed judge throws, at once or while it is followed", async () => {
  for (const task of ["fail", "slow to fail"]) {
    const error = await errorOf(hitrate.decide({ task, options }));
    assert.equal(error.code, "judge_failed");
    assert.equal((await hitrate.getResult(error.jobId ?? "")).status, "failed");
  }
});

test("a batch is split by count and by bytes", async () => {
  const parts: number[] = [];
  const watched = new Client({
    fetch(url, init) {
      parts.push((JSON.parse(init?.body as string) as unknown[]).length);
      return fetch(url, init);
    },
  });
  const small = Array.from({ length: 1_001 }, () => ({ confidence: 0.5 }));
  const large = { confidence: 0.5, task: "é".repeat(300_000) };
  assert.equal((await watched.recordMany([...small, large, large])).stored, 1_003);
  assert.deepEqual(parts, [1_000, 2, 1]);
});

test("rejected items throw once the rest are stored, and resending is harmless", async () => {
  const huge = { confidence: 0.5, task: "x".repeat(1_100_000) };
  const error = await errorOf(hitrate.recordMany([{ confidence: 0.5 }, huge, { confidence: 2 }, { confidence: 0.5 }]));
  assert.ok(error instanceof RejectedItems);
  assert.deepEqual(
    [...error.rejected].map(([index, { code }]) => `${index} ${code}`),
    ["1 too_large", "2 invalid"],
  );
  const taken = error.items.filter((_, index) => !error.rejected.has(index));
  assert.equal((await hitrate.recordMany(taken as RecordRequest[])).duplicate, 2);
  await assert.rejects(hitrate.reportOutcomesCsv("ref,correct\nb,perhaps\n"), RejectedItems);
});

test("errors carry the server's code", async () => {
  // @ts-expect-error The types catch a misspelt field too.
  await assert.rejects(hitrate.record({ confidence: 0.5, categroy: "x" }), { code: "invalid", status: 422 });
  await assert.rejects(hitrate.getResult("no such job?"), { code: "unknown_decision", status: 404 });
  await assert.rejects(new Client({ token: "wrong" }).binTable(), { code: "unauthorized", status: 401 });
});

test("assertCheck passes only on evidence", async () => {
  const query = { category: "gate", min_hit_rate: 0.9 };
  const { results } = await hitrate.recordMany(
    Array.from({ length: 100 }, () => ({ confidence: 0.9, judge: "own", category: "gate" })),
  );
  await assert.rejects(assertCheck(hitrate, query), /check: insufficient/);
  await assertCheck(hitrate, query, { allowInsufficient: true });
  await hitrate.reportOutcomes(results.map(({ job_id }, index) => ({ job_id, correct: index < 70 })));
  await assert.rejects(assertCheck(hitrate, query, { allowInsufficient: true }), /fail \(gate, own\)/);
  assert.equal((await assertCheck(hitrate, { ...query, min_hit_rate: 0.5 })).status, "pass");
});
