// How the findings of reviewers stand in a subject, by the rules of the everyday loop.

import { sameVersion } from "../git/version.ts";
import type { Subject } from "../snapshot/subject.ts";
import { dismissalOf, reopenedAt } from "./dismissal.ts";
import { EVALUATOR, type Policy } from "./evidence.ts";
import { shownId } from "./finding_ids.ts";
import { type FindingStatus, findingStatus, lastSeenAt } from "./finding_status.ts";
import { holdsFix } from "./fix.ts";
import { type Closure, type History, type MentionInReading, severityOf, type TieInFact } from "./history.ts";
import type { Located, Locator } from "./locate.ts";
import { isSamePlace } from "./new_fact.ts";
import { COVERAGE_SOURCE } from "./sources.ts";

/** All that one computation of a status shares. */
export interface Inquiry {
  subject: Subject;
  policy: Policy;
  locator: Locator;
  histories: ReadonlyMap<string, History>;
}

/** Undefined for a finding that has nothing to do with the subject. */
export function statusInLoop(history: History, inquiry: Inquiry): FindingStatus | undefined {
  const { policy, locator } = inquiry;
  const { finding, mentions } = history;
  // A closed finding is listed only by the loop that saw it, so that the list does not grow for ever.
  const isOfThisLoop = [...mentions, ...history.closures].some(({ fact }) => fact.loop === policy.loop);
  const severity = severityOf(history);

  const closure = closureHeld(history, history.closures, inquiry);
  if (closure) {
    if (!isOfThisLoop) return undefined;
    return findingStatus(finding, lastSeenAt(closure.location), policy, { state: "fixed", severity, hasFix: true });
  }

  const located = locateIn(history, locator);
  const dismissal = dismissalOf(history, locator, policy, inquiry.histories);
  const particulars = { ...reportsOn(history, located, inquiry), severity, tie: located?.tie };
  if (dismissal.kind === "holds") {
    return findingStatus(finding, dismissal.sighting, policy, { ...particulars, dismissed: dismissal.dismissed });
  }
  if (!located) {
    const last = mentions.at(-1);
    if (!last || !isOfThisLoop || dismissal.kind === "ended") return undefined;
    return findingStatus(finding, lastSeenAt(last.place.location), policy, { state: "fixed", severity });
  }
  // The dismissed lines were rewritten. The file is then read afresh, and what is wrong with it now is a new finding.
  if (dismissal.kind === "ended" && !located.isExact && !located.sighting.intact) return undefined;

  return findingStatus(finding, located.sighting, policy, { ...particulars, ...duplicateOf(history, inquiry) });
}

export function locateIn(history: History, locator: Locator): Located | undefined {
  const ties: TieInFact[] = [
    ...history.mentions,
    ...history.rulings.filter(({ decision }) => decision !== "dismissed"),
  ];
  // A dismissal may be all that is left of it, and if that ends, the finding must not be lost.
  if (ties.length === 0) ties.push(...history.rulings);
  const located = locator.locate(ties.sort((a, b) => a.fact.number - b.fact.number));
  // That a file could not be shown is true of one version of it only.
  return history.finding.source === COVERAGE_SOURCE && !located?.isExact ? undefined : located;
}

/** The newest of `closures` whose fix the subject holds. */
export function closureHeld(
  history: History,
  closures: readonly Closure[],
  inquiry: Inquiry,
): Closure | undefined {
  const { subject, policy } = inquiry;
  const reports = reportsOf(history);
  const reportedHereAt = reports.findLast(({ fact }) => fact.snapshot_id === subject.id)?.fact.number ?? 0;
  const reportedOn = (path: string) =>
    reports.filter(({ place }) => place.location.file === path && place.version).map(({ place }) => place.version);
  const notBefore = Math.max(reopenedAt(history), reportedHereAt);

  return closures.findLast((closure) => {
    const { fact, fix } = closure;
    if (fact.number < notBefore || (reportedHereAt > 0 && fact.snapshot_id !== subject.id)) return false;
    if (fix.files.length > 0) {
      return holdsFix(subject, fix.files, reportedOn) && !mayBeBack(history, closure, inquiry);
    }
    const isUnderSameRules = policy.reviewers.some(({ basis }) => basis === fact.basis);
    const isOnSameVersion = fact.changes.every(({ path, to }) => sameVersion(subject.versionAt(path), to));
    return isUnderSameRules && fact.base === subject.base && isOnSameVersion;
  });
}

/** Whether something other than the edits of the fix may have closed the finding, and no longer does. */
function mayBeBack(history: History, { fact, fix, location, intact }: Closure, inquiry: Inquiry): boolean {
  const { subject, policy, locator } = inquiry;
  if (intact === false) {
    // The fix is measured from the last report, and an earlier form of the faulty lines may be here.
    const fixed = fix.files.find(({ path }) => path === location.file);
    if (fact.snapshot_id === subject.id || !fixed || sameVersion(subject.versionAt(fixed.path), fixed.after)) {
      return false;
    }
    return locateIn(history, locator)?.sighting.intact === true;
  }
  const before = reportsOf(history).filter((report) => report.fact.number < fact.number);
  const report = before.at(-1)?.fact;
  if (!intact || !report) return false;
  // Its lines stayed, so the cure may have come with a new base, or lain in other instructions.
  if (report.base !== fact.base && fact.base !== subject.base) return true;
  const basis = policy.reviewers.find(({ id }) => id === history.finding.source)?.basis;
  return fact.reviewer !== EVALUATOR && fact.basis !== basis && before.some((earlier) => earlier.fact.basis === basis);
}

function reportsOf({ mentions }: History): MentionInReading[] {
  return mentions.filter(({ answer }) => answer === "reported");
}

/** What has been reported of a finding that is not closed, and whether its reviewer has yet to answer for it. */
export function reportsOn(
  history: History,
  located: Located | undefined,
  { subject }: Inquiry,
): Pick<FindingStatus, "state" | "lastReport" | "isReportedHere" | "awaitsAnswer" | "wasPassedOver"> {
  const reports = reportsOf(history);
  const reportedHere = reports.findLast(({ fact }) => fact.snapshot_id === subject.id);
  // Reports that came after the subject's own tie may be from another branch, so a fix is measured from an earlier one.
  const tiedAt = located?.tie.fact.number ?? Infinity;
  const lastReport = reportedHere ?? reports.findLast(({ fact }) => fact.number <= tiedAt) ?? reports[0];
  const hasReturned = history.closures.length > 0 || history.rulings.some(({ decision }) => decision === "reopened");
  const wasRepeated = reports.some(({ fact }) => fact.snapshot_id !== history.finding.first_seen);
  return {
    state: hasReturned || wasRepeated ? "persists" : "new",
    lastReport: lastReport?.fact,
    isReportedHere: reportedHere !== undefined,
    awaitsAnswer: !reportedHere && history.finding.source !== COVERAGE_SOURCE,
    wasPassedOver: history.mentions.some(({ answer, fact }) => answer === "silent" && fact.snapshot_id === subject.id),
  };
}

/** A duplicate in the same place stands or falls with its original. One elsewhere is open until its own place is fixed. */
function duplicateOf(history: History, inquiry: Inquiry): Partial<FindingStatus> {
  const marked = history.mentions.findLast(({ duplicate_of }) => duplicate_of !== null);
  const original = marked?.duplicate_of && inquiry.histories.get(marked.duplicate_of);
  if (!marked || !original) return {};
  const link = { duplicate_of: shownId(original.finding, inquiry.policy) };
  if (!marked.same_place || marked.fact.number < reopenedAt(history)) return link;
  if (havePartedSince(marked, history, original)) return link;
  // Two findings that name each other must not both vanish.
  if (original.mentions.some(({ same_place }) => same_place)) return link;
  const status = statusInLoop(original, inquiry);
  const isAnswered = status
    ? status.state !== "fixed" || status.hasFix
    : !!closureHeld(original, original.closures, inquiry);
  return isAnswered ? { ...link, state: "duplicate" } : link;
}

/** Whether a later reading has the two on different lines, as when their line was copied and one went to the copy. */
function havePartedSince(marked: MentionInReading, duplicate: History, original: History): boolean {
  const linesOf = ({ place }: MentionInReading) => ({
    location: place.location,
    span: place.anchor?.lines.length || 1,
  });
  return duplicate.mentions.filter(({ fact }) => fact.number > marked.fact.number).some((mention) => {
    const ofOriginal = original.mentions.find(({ fact }) => fact === mention.fact);
    return ofOriginal !== undefined && !isSamePlace(linesOf(mention), linesOf(ofOriginal));
  });
}
