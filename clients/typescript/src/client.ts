import { sendBatch } from "./batches.ts";
import { HitrateError, RejectedItems, writing } from "./errors.ts";
import { decisionOf, type ReplyFields } from "./replies.ts";
import type * as types from "./types.ts";
import { type ClientOptions, encode, Wire } from "./wire.ts";

const POLL_SECONDS = 30;

/** A client of one hitrate server. */
export class Client {
  readonly #wire: Wire;
  readonly #maxWaitSeconds: number;

  constructor(options: ClientOptions = {}) {
    this.#wire = new Wire(options);
    this.#maxWaitSeconds = options.maxWaitSeconds ?? 600;
  }

  /** Ask the judge and wait for its answer. Act alone only if `action` is `auto`. Report its outcome if `owed`. */
  decide(question: types.DecideRequest): Promise<types.Answer> {
    return this.#runJob("/v1/decide", question);
  }

  /** Have the server's language model write an answer, scored by its agreement with samples, and wait for it. */
  answer(question: types.AnswerRequest): Promise<types.Answer> {
    return this.#runJob("/v1/answer", question);
  }

  #runJob(path: string, question: { ref?: string | null }): Promise<types.Answer> {
    const deadline = performance.now() / 1000 + this.#maxWaitSeconds;
    const body = withRef(question);
    return writing([body], async () => {
      let answer = await this.#write<types.Answer>(path, body);
      const jobId = answer.job_id;
      while (answer.status === "running") {
        const left = deadline - performance.now() / 1000;
        if (left <= 0) {
          const message = `The judge is still at work. Collect the answer with getResult("${jobId}").`;
          throw new HitrateError({ code: "still_running", message }, { jobId });
        }
        answer = await this.getResult(jobId, { wait_seconds: Math.min(left, POLL_SECONDS) });
      }
      if (answer.error) throw new HitrateError(answer.error, { jobId });
      return answer;
    });
  }

  /** Store a decision made elsewhere. */
  record(decision: types.RecordRequest): Promise<types.Answer> {
    return this.#write("/v1/decisions", withRef(decision));
  }

  /** Store a reply of the OpenAI or Anthropic SDK. */
  async recordReply(reply: object, fields: ReplyFields = {}): Promise<types.Answer> {
    return this.record(decisionOf(reply, fields));
  }

  /** Store any number of decisions. Throws `RejectedItems` if any is rejected. */
  recordMany(decisions: Iterable<types.RecordRequest>): Promise<types.Receipts> {
    return sendBatch(this.#wire, "/v1/decisions", Array.from(decisions, withRef));
  }

  /** One decision with its history, whatever its status. */
  async getResult(jobId: string, query?: types.DecisionsJobIdQuery): Promise<types.DecisionView> {
    // A URL would read this as the folder, and list every decision.
    if (/^\.*$/.test(jobId)) throw new TypeError("jobId must be the id that decide or record returned.");
    return this.#read(`/v1/decisions/${encodeURIComponent(jobId)}`, query);
  }

  /** One page of decisions. Pass its `next_cursor` as `cursor` until that is null. */
  listDecisions(query?: types.DecisionsQuery): Promise<types.DecisionPage> {
    return this.#read("/v1/decisions", query);
  }

  /** Say what was done with a decision. */
  reportAction(action: types.ActionRequest): Promise<types.Receipt> {
    return this.#write("/v1/actions", action);
  }

  /** Say what was done with any number of decisions. Throws `RejectedItems` if any is rejected. */
  reportActions(actions: Iterable<types.ActionRequest>): Promise<types.Receipts> {
    return sendBatch(this.#wire, "/v1/actions", [...actions]);
  }

  /** Report what happened after a decision. */
  reportOutcome(outcome: types.OutcomeRequest): Promise<types.Receipt> {
    return this.#write("/v1/outcomes", withId(outcome));
  }

  /** Report any number of outcomes. Throws `RejectedItems` if any is rejected. */
  reportOutcomes(outcomes: Iterable<types.OutcomeRequest>, rules?: types.PostOutcomesQuery): Promise<types.Receipts> {
    return sendBatch(this.#wire, "/v1/outcomes", Array.from(outcomes, withId), rules);
  }

  /** Report the outcomes in a CSV, in one request. Throws `RejectedItems` if any row is rejected. */
  async reportOutcomesCsv(csv: string | Uint8Array, rules?: types.PostOutcomesQuery): Promise<types.CsvReceipts> {
    const send = { query: rules, body: csv, contentType: "text/csv" };
    const receipts = await this.#wire.call<types.CsvReceipts>("POST", "/v1/outcomes", send);
    if (receipts.rejected) throw new RejectedItems(receipts);
    return receipts;
  }

  /** One page of the outcomes that are waiting for their decisions. */
  listHeldOutcomes(query?: types.OutcomesHeldQuery): Promise<types.HeldPage> {
    return this.#read("/v1/outcomes/held", query);
  }

  /** Report one grader's view of a decision, such as a thumb, some stars or a model's verdict. */
  reportGrade(grade: types.GradeRequest): Promise<types.Receipt> {
    return this.#write("/v1/grades", withId(grade));
  }

  /** Report any number of grades. Throws `RejectedItems` if any is rejected. */
  reportGrades(grades: Iterable<types.GradeRequest>, rules?: types.PostGradesQuery): Promise<types.Receipts> {
    return sendBatch(this.#wire, "/v1/grades", Array.from(grades, withId), rules);
  }

  /** The decisions that wait for a reviewer, without the judge's choice or score. */
  listQueue(query?: types.QueueQuery): Promise<types.Queue> {
    return this.#read("/v1/queue", query);
  }

  /** Give a second opinion on a hit or a miss. Its outcome stays as it is. */
  regrade(opinion: types.RegradeRequest): Promise<types.RegradeView> {
    return this.#write("/v1/regrades", opinion);
  }

  /** How often a second opinion disagrees with the first. */
  summariseRegrades(query?: types.RegradesQuery): Promise<types.Regrades> {
    return this.#read("/v1/regrades", query);
  }

  /** Hit rates by bin. */
  binTable(query?: types.BinsQuery): Promise<types.BinTable> {
    return this.#read("/v1/bins", query);
  }

  /** The bin tables with a verdict, calibration and ranking. */
  report(query?: types.ReportQuery): Promise<types.Report> {
    return this.#read("/v1/report", query);
  }

  /** Whether the record meets thresholds. A check that fails is a reply, not an error. */
  check(query: types.CheckQuery): Promise<types.Check> {
    return this.#read("/v1/check", query);
  }

  /** The project's alerts. */
  listAlerts(query?: types.AlertsQuery): Promise<types.Alerts> {
    return this.#read("/v1/alerts", query);
  }

  /** The rules in force, and where each bin stands. */
  getPolicy(query?: types.PolicyQuery): Promise<types.PolicyView> {
    return this.#read("/v1/policy", query);
  }

  /** Change the rules that are named. `null` goes back to the inherited value. */
  setPolicy(changes: types.PolicyRequest): Promise<types.PolicyView> {
    return this.#write("/v1/policy", changes, "PUT");
  }

  /** The project's bin specs. */
  listSpecs(): Promise<types.Specs> {
    return this.#read("/v1/specs");
  }

  /** Declare a bin spec. */
  declareSpec(spec: types.SpecRequest): Promise<types.SpecView> {
    return this.#write("/v1/specs", spec);
  }

  /** Blank the text of the matching decisions for good. */
  erase(erasure: types.ErasureRequest): Promise<types.Erasure> {
    return this.#write("/v1/erasures", erasure);
  }

  #read<T>(path: string, query?: object): Promise<T> {
    return this.#wire.call("GET", path, { query });
  }

  #write<T>(path: string, body: object, method = "POST"): Promise<T> {
    return writing([body], () => this.#wire.call(method, path, { body: encode(body) }));
  }
}

/** With a ref, a request whose reply was lost can be sent again without storing the decision twice. */
export function withRef(decision: { ref?: string | null }): { ref: string } {
  return { ...decision, ref: decision.ref ?? crypto.randomUUID() };
}

/** With an id, the server can tell a retry from a new correction that says what an older one did. */
export function withId(report: { id?: string | null }): object {
  return { ...report, id: report.id ?? crypto.randomUUID() };
}
