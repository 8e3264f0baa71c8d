// What an acceptance lets the producer repair, and the stop for a repair that went further.

import { COVERAGE_SOURCE } from "../../evidence/sources.ts";
import { settleConsent } from "../../review/fix/consent.ts";
import type { Repairable } from "../../review/fix/producer_packet.ts";
import type { Covered, Terms } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import { coveredChanges, differences, type Files, withChanges } from "../verdict/content.ts";
import { blocked, type Decision, judgeCriteria, type RoundEvidence } from "../verdict/decide.ts";
import type { AcceptanceContext } from "./context.ts";
import { isRepairable } from "./dispositions.ts";

/** The gates' findings and the confirmed ones, inside the scope; or, if none is open, the criteria that are unmet. */
export function permittedRepairs(terms: Terms, evidence: RoundEvidence): Repairable[] {
  // Keep "file not reviewed" findings from the producer: it could only clear them by deleting or ignoring the file.
  const open = evidence.status.blocking.filter(({ source, disposition }) =>
    source !== COVERAGE_SOURCE && disposition?.status !== "pending"
  );
  if (open.length > 0) return open.filter((finding) => isRepairable(terms, finding));
  return judgeCriteria(evidence).filter(({ result }) => result === "unmet").map(({ id, text, evidence }) => ({
    id,
    source: "charter",
    state: "persists",
    severity: "high",
    location: { file: null, line: null },
    problem: `This criterion is unmet: ${text}`,
    reason: evidence,
    suggestion: null,
    rule: null,
    dismissed: null,
  }));
}

/** Stops the run while a repair's edits outside the scope, or to the rules, stand. `approve` is a person's consent. */
export async function checkLastRepair(
  { acceptance, review, covers }: AcceptanceContext,
  { approve }: { approve: boolean },
): Promise<Decision | undefined> {
  const { state } = acceptance;
  const outside = state.before_repair
    ? differences(asFiles(state.before_repair), asFiles(coveredChanges(covers, "outside"))).map(([path]) => path)
    : [];
  const guarded = await settleConsent(review, { approve });
  if (approve && outside.length > 0) {
    acceptance.note("approved", `The fix's edits outside the scope: ${someOf(outside, 30)}`);
  }
  if ((approve || outside.length === 0) && guarded.length === 0) {
    state.before_repair = null;
    return undefined;
  }
  const reason = outside.length > 0
    ? `The fix changed files outside the scope: ${someOf(outside)}`
    : `The fix changed what needs a person's consent: ${someOf(guarded)}`;
  return blocked(
    "consent",
    reason,
    'Keep it with "rereview accept review --approve-fix", or run: rereview review --undo',
  );
}

/** A deleted file gets a version too, so that it differs from one that is not listed. */
function asFiles(changes: Covered["changes"]): Files {
  return withChanges(new Map(), changes.map(([path, to]) => [path, to ?? { mode: "000000", oid: "" }]));
}
