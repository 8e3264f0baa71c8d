// How the same findings stand under the rules of an acceptance.
//
// A finding that is open or dismissed in the loop is put to the owner. From then on, only the owner's or a person's
// disposition sets it aside, and only the evaluator resolves it.

import type { Sighting } from "./anchor.ts";
import { isCoveredByOriginal } from "./dismissal.ts";
import { CODE, EVALUATOR, PERSON, type Policy } from "./evidence.ts";
import { shownId } from "./finding_ids.ts";
import { type DispositionStatus, type FindingStatus, findingStatus, lastSeenAt } from "./finding_status.ts";
import { type History, type RulingInFact, severityOf } from "./history.ts";
import { closureHeld, type Inquiry, locateIn, reportsOn, statusInLoop } from "./reviewer_findings.ts";
import { COVERAGE_SOURCE } from "./sources.ts";

type AcceptanceRules = NonNullable<Policy["acceptance"]>;

const UNDECIDED: DispositionStatus = { status: "pending", because: null, by: null, duplicate_of: null };

/** Undefined for a finding that is no part of the acceptance. */
export function statusInAcceptance(
  history: History,
  inquiry: Inquiry,
  acceptance: AcceptanceRules,
): FindingStatus | undefined {
  const { subject, policy, locator } = inquiry;
  const isOwn = ({ fact }: { fact: { acceptance: string | null } }) => fact.acceptance === acceptance.id;
  const hasEntered = [...history.mentions, ...history.closures, ...history.rulings].some(isOwn);
  const inLoop = statusInLoop(history, inquiry);
  if (inLoop?.state === "duplicate" && !history.rulings.some(isOwn)) return undefined;
  if (!hasEntered && !inLoop?.tie) return undefined;

  const located = locateIn(history, locator);
  const newest = history.mentions.at(-1) ?? history.rulings.at(-1);
  const sighting: Sighting = located?.sighting ??
    (newest ? locator.follow(newest) : lastSeenAt({ file: null, line: null }));
  const ruling = rulingInForce(history, policy, acceptance);
  const disposition = dispositionOf(history, { inquiry, acceptance, ruling, inLoop, isHeld: !!located });

  // The reviewer's word closes nothing here, so it is asked only once about each version of the content.
  const wasAsked = [...history.mentions.filter(({ answer }) => answer !== "carried"), ...history.closures]
    .some((said) => isOwn(said) && said.fact.snapshot_id === subject.id);
  const reports = reportsOn(history, located, inquiry);
  const common = {
    ...reports,
    awaitsAnswer: reports.awaitsAnswer && !wasAsked,
    severity: severityOf(history),
    tie: located?.tie,
    disposition,
  };
  const { status, because } = disposition;
  if (status === "resolved") {
    return findingStatus(history.finding, sighting, policy, { ...common, state: "fixed", hasFix: true });
  }
  if (status === "pending" || status === "confirmed") return findingStatus(history.finding, sighting, policy, common);
  // Reviewers are told of it as dismissed, and may report its place again once the lines have changed.
  const dismissed = { reason: `${status}: ${because}`, at: ruling?.fact.at ?? "" };
  const intact = ruling !== undefined && (ruling.place.anchor === null || locator.follow(ruling).intact);
  return findingStatus(history.finding, { ...sighting, intact }, policy, { ...common, dismissed });
}

/** What a person has decided is not the owner's to change. Reopening a finding takes back whatever had set it aside. */
function rulingInForce({ rulings }: History, policy: Policy, acceptance: AcceptanceRules): RulingInFact | undefined {
  const decidingAmong = (some: readonly RulingInFact[]) => {
    const own = some.filter(({ fact }) => fact.acceptance === acceptance.id);
    return own.findLast(({ by }) => by === PERSON) ??
      own.findLast(({ by }) => by === CODE || policy.counts("owner", by));
  };
  const ruling = decidingAmong(rulings);
  if (ruling?.decision === "confirmed") return ruling;
  return decidingAmong(rulings.slice(rulings.findLastIndex(({ decision }) => decision === "reopened") + 1));
}

interface DispositionFacts {
  inquiry: Inquiry;
  acceptance: AcceptanceRules;
  ruling: RulingInFact | undefined;
  inLoop: FindingStatus | undefined;
  /** The subject holds the change that it was raised on. */
  isHeld: boolean;
}

function dispositionOf(history: History, facts: DispositionFacts): DispositionStatus {
  const { inquiry, acceptance, ruling } = facts;
  const ruled = ruling ? ruledAs(ruling, history, facts) : beforeAnyRuling(history, facts);
  if (ruled.status !== "confirmed" && ruled.status !== "pending") return ruled;

  if (history.finding.source === COVERAGE_SOURCE && !facts.isHeld) {
    return { ...ruled, status: "resolved", resolved_by: CODE };
  }
  const resolutions = history.closures.filter(({ fact }) =>
    fact.acceptance === acceptance.id && fact.reviewer === EVALUATOR && inquiry.policy.counts("evaluator", fact.by)
  );
  const resolution = closureHeld(history, resolutions, inquiry);
  return resolution ? { ...ruled, status: "resolved", resolved_by: resolution.fact.by } : ruled;
}

function beforeAnyRuling(
  { finding, mentions, rulings }: History,
  { acceptance, inLoop }: DispositionFacts,
): DispositionStatus {
  if (finding.source === COVERAGE_SOURCE) {
    // No owner can vouch for a file that nobody could read.
    const file = mentions[0]?.place.location.file ?? "";
    if (acceptance.inScope(file)) return { ...UNDECIDED, status: "confirmed", by: CODE };
    return { ...UNDECIDED, status: "out-of-scope", by: CODE, because: `${file} is outside the charter's scope` };
  }
  if (rulings.at(-1)?.decision === "reopened") return { ...UNDECIDED, because: "A person has reopened it" };
  if (!inLoop?.dismissed) return UNDECIDED;
  return { ...UNDECIDED, because: `It was dismissed before this acceptance: ${inLoop.dismissed.reason}` };
}

function ruledAs(ruling: RulingInFact, history: History, { inquiry, acceptance }: DispositionFacts): DispositionStatus {
  const { decision, reason: because, by } = ruling;
  if (decision === "dismissed" || decision === "reopened") return UNDECIDED;
  if (decision !== "duplicate") return { status: decision, because, by, duplicate_of: null };

  const original = inquiry.histories.get(ruling.duplicate_of ?? "");
  if (!original) return { status: "confirmed", because, by, duplicate_of: null };
  const link = { because, by, duplicate_of: shownId(original.finding, inquiry.policy) };
  const isCovered = isCoveredByOriginal(ruling, history, original, rulingInForce(original, inquiry.policy, acceptance));
  return { ...link, status: isCovered ? "duplicate" : "confirmed" };
}
