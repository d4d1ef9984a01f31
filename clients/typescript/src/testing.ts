import type { Client } from "./client.ts";
import type { Check, CheckQuery } from "./types.ts";

/** Throw, with the findings, unless the check passes. Too little evidence fails too, unless it is allowed. */
export async function assertCheck(client: Client, query: CheckQuery, { allowInsufficient = false } = {}): Promise<Check> {
  const check = await client.check(query);
  if (check.status === "pass" || (check.status === "insufficient" && allowInsufficient)) return check;
  const findings = check.findings.map(
    ({ status, category, judge, text }) => `  ${status} (${category ?? "-"}, ${judge ?? "-"}): ${text}`,
  );
  throw new Error([`hitrate check: ${check.status}`, ...findings].join("\n"));
}
