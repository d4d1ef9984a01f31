import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client, Recorder } from "../src/index.ts";

const hitrate = new Client();

function run(body: string, url = process.env.HITRATE_URL) {
  const program = `import { Recorder } from "${import.meta.resolve("../src/index.ts")}"; ${body}`;
  const options = { env: { ...process.env, HITRATE_URL: url }, timeout: 30_000 };
  return promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], options);
}

test("a recorder sends all three kinds, and counts what is lost", async () => {
  const warnings: string[] = [];
  const recorder = new Recorder({ exitSeconds: 30, warn: (message) => warnings.push(message) });
  const ref = recorder.record({ confidence: 0.9, category: "recorded" });
  recorder.reportOutcome({ ref, correct: true });
  recorder.reportGrade({ ref, name: "stars", value: 5 });
  recorder.record({ confidence: 7 });
  recorder.record({ confidence: NaN });
  recorder.recordReply({});
  await recorder.close();
  const reasons = { unsendable: 2, invalid: 1 };
  assert.deepEqual(recorder.counts, { sent: 3, waiting: 0, dropped: 2, rejected: 1, reasons });
  assert.match(warnings.join(), /sent 3 items, dropped 2 and had 1 rejected/);
  assert.equal((await hitrate.binTable({ category: "recorded" })).tables[0]?.hits, 1);
});

test("an outage fills the buffer, which is sent afterwards", async () => {
  let down = true;
  const flaky: typeof fetch = (url, init) => (down ? Promise.reject(new Error("Down")) : fetch(url, init));
  const recorder = new Recorder({ fetch: flaky, maxItems: 3, maxBytes: 1000, warn: () => undefined });
  recorder.record({ task: "x".repeat(1000) });
  for (let count = 0; count < 5; count++) recorder.record({ confidence: 0.9, category: "outage" });
  assert.equal(await recorder.flush(0.02), false);
  down = false;
  assert.equal(await recorder.flush(30), true);
  assert.deepEqual(recorder.counts, { sent: 3, waiting: 0, dropped: 3, rejected: 0, reasons: { buffer_full: 3 } });
  await recorder.close();
});

test("the exit flushes, and gives up on a silent server", async () => {
  await run(`new Recorder({ intervalSeconds: 600 }).record({ confidence: 0.9, category: "at-exit" })`);
  assert.equal((await hitrate.listDecisions({ category: "at-exit" })).decisions.length, 1);

  const silent = createServer((socket) => socket.resume().on("error", () => undefined)).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const url = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
  const exited = run(`new Recorder({ exitSeconds: 0.1, timeoutSeconds: 600 }).record({ task: "x" })`, url);
  assert.match((await exited.finally(() => silent.close())).stderr, /"unsent_at_close":1/);
});

test("a recorder sends nothing until Retry-After has passed, even to flush", async () => {
  let requests = 0;
  const busy: typeof fetch = () => {
    requests++;
    const error = { code: "overloaded", message: "Busy." };
    return Promise.resolve(Response.json({ error }, { status: 429, headers: { "retry-after": "100" } }));
  };
  const recorder = new Recorder({ fetch: busy, exitSeconds: 0.05, warn: () => undefined });
  recorder.record({ task: "x" });
  await recorder.flush(0.2);
  await recorder.flush(0.05);
  await recorder.close();
  assert.equal(requests, 1);
});
