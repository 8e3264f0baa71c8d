import type { AgentClient } from "../../agent/client.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import type { Backup } from "../../review/fix/backup.ts";
import { awaitingConsent } from "../../review/fix/consent.ts";
import { COVERAGE_SOURCE, gateOf } from "../../evidence/gate_findings.ts";
import { type AroundFix, type Repair, repair, type Repairable } from "../../review/fix/repair.ts";
import { someOf } from "../../wording.ts";
import { differences, withChanges } from "../verdict/content.ts";
import type { AcceptanceContext } from "./context.ts";
import { blocked, type Decision, judgeCriteria, openFindings } from "../verdict/decide.ts";
import { isRepairable } from "./dispositions.ts";
import { describeScope } from "../charter/scope.ts";

/** What the producer may be given: confirmed findings inside the scope, and the criteria that are unmet. */
export function permittedRepairs(hearing: AcceptanceContext): Repairable[] {
  const { acceptance, desk } = hearing;
  const common = { state: "persists", suggestion: null, rule: null, dismissed: null } as const;
  const findings: Repairable[] = [
    ...desk.readLedger().blocking().filter(gateOf),
    // What a producer could do about a file that nobody can read is hide it.
    ...openFindings(hearing).filter(({ source }) => source !== COVERAGE_SOURCE).map((entry) => ({
      ...entry,
      ...common,
    })),
  ];
  const unmet = judgeCriteria(hearing, false).filter(({ result }) => result === "unmet").map((
    { id, text, evidence },
  ): Repairable => (
    {
      ...common,
      id,
      source: "charter",
      severity: "high",
      location: { file: null, line: null },
      problem: `This criterion is unmet: ${text}`,
      reason: evidence,
    }
  ));
  return findings.length > 0 ? findings.filter((finding) => isRepairable(acceptance, finding)) : unmet;
}

export async function repairInScope(
  hearing: AcceptanceContext,
  toFix: readonly Repairable[],
  options: { client: AgentClient; backup: Backup; check: GateRunSummary | undefined; aroundFix?: AroundFix },
): Promise<Repair> {
  const { acceptance, desk } = hearing;
  // Stored first, so that not even a kill lets an edit outside the scope through unseen.
  acceptance.state.before_repair = hearing.changes("outside");
  acceptance.note("repair", `The producer is given ${someOf(toFix.map(({ id }) => id), 30)}`);
  acceptance.save();
  const scope = { name: "scope", text: `Change no file outside this scope: ${describeScope(acceptance.terms.scope)}` };
  return await repair(desk, toFix, { ...options, requirements: [scope] });
}

/** Stops the run while a repair's edits outside the scope, or to the rules, stand. `approve` is a person's consent. */
export async function checkLastRepair(
  hearing: AcceptanceContext,
  { approve }: { approve: boolean },
): Promise<Decision | undefined> {
  const { acceptance, desk } = hearing;
  const { before_repair: before } = acceptance.state;
  if (!before) return undefined;
  // A deleted file has to differ from one that is not listed.
  const listed = (changes: typeof before) =>
    withChanges(new Map(), changes.map(([path, to]) => [path, to ?? { mode: "000000", oid: "" }]));
  const outside = differences(listed(before), listed(hearing.changes("outside"))).map(([path]) => path);
  const guarded = await awaitingConsent(desk, { approve });
  if (approve && outside.length > 0) {
    acceptance.note("approved", `The repair's edits outside the scope: ${someOf(outside, 30)}`);
  }
  if ((approve || outside.length === 0) && guarded.length === 0) return void (acceptance.state.before_repair = null);
  const reason = outside.length > 0
    ? `The repair changed files outside the scope: ${someOf(outside)}`
    : `The repair changed what needs a person's consent: ${someOf(guarded)}`;
  return blocked(
    "consent",
    reason,
    'Keep it with "rereview accept review --approve-fix", or run: rereview review --undo',
  );
}
