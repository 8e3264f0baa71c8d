// Decides whether a finding is dismissed in a subject, outside an acceptance.

import type { Sighting } from "./anchor.ts";
import { PERSON, type Policy } from "./evidence.ts";
import type { FindingStatus } from "./finding_status.ts";
import { type History, type RulingInFact, severityOf } from "./history.ts";
import type { Locator } from "./locate.ts";
import { isWorse } from "./sources.ts";

export type Dismissal =
  | { kind: "none" }
  | { kind: "holds"; sighting: Sighting; dismissed: NonNullable<FindingStatus["dismissed"]> }
  /** It was dismissed, but the lines have changed since, or the loop is over. */
  | { kind: "ended" };

/**
 * The newest ruling decides, whether a person made it in the loop, or anybody in an acceptance. `histories` holds the
 * originals of duplicates, which a gate's finding never is.
 */
export function dismissalOf(
  history: History,
  locator: Locator,
  policy: Policy,
  histories?: ReadonlyMap<string, History>,
): Dismissal {
  const ruling = history.rulings.findLast((ruling) => speaksOutsideItsAcceptance(ruling, history));
  if (!ruling || ruling.decision === "reopened" || ruling.decision === "confirmed") return { kind: "none" };
  if (ruling.decision === "duplicate") {
    const original = histories?.get(ruling.duplicate_of ?? "");
    const decided = original?.rulings.findLast(({ fact }) => fact.acceptance === ruling.fact.acceptance);
    if (!original || decided?.decision === "out-of-scope") return { kind: "none" };
    if (!isCoveredByOriginal(ruling, history, original, decided)) return { kind: "none" };
  }

  const sighting = locator.follow(ruling);
  // With no lines to tie it to, a dismissal lasts for its loop, and a disposition for the content that it was given on.
  const holdsWithoutLines = ruling.fact.acceptance === null
    ? ruling.fact.loop === policy.loop
    : locator.locate([ruling])?.isExact === true;
  if (!(ruling.place.anchor ? sighting.intact : holdsWithoutLines)) return { kind: "ended" };
  const reason = ruling.decision === "dismissed" ? ruling.reason ?? "" : `${ruling.decision}: ${ruling.reason}`;
  return { kind: "holds", sighting, dismissed: { reason, at: ruling.fact.at } };
}

/** Whether being ruled a duplicate sets a finding aside. `ofOriginal` is the original's ruling in the same acceptance. */
export function isCoveredByOriginal(
  ruling: RulingInFact,
  duplicate: History,
  original: History,
  ofOriginal: RulingInFact | undefined,
): boolean {
  const decision = ofOriginal?.decision;
  if (decision === "rejected" || decision === "out-of-scope") return true;
  // It must not vanish behind a finding in another place, a milder one, or another duplicate.
  return ruling.same_place && decision !== "duplicate" && !isWorse(severityOf(duplicate), severityOf(original));
}

/**
 * A rejection says that the finding is wrong, which holds anywhere, until its acceptance takes it back. Being outside one
 * charter's scope does not make it wrong, and holds nowhere else. Being a duplicate only sets aside what the acceptance
 * itself has raised.
 */
function speaksOutsideItsAcceptance({ decision, fact }: RulingInFact, { mentions, rulings }: History): boolean {
  if (decision === "out-of-scope") return false;
  if (decision !== "duplicate" && decision !== "rejected") return true;
  const isTakenBack = rulings.some((later) =>
    later.decision === "out-of-scope" && later.fact.acceptance === fact.acceptance && later.fact.number > fact.number
  );
  return !isTakenBack && (decision === "rejected" || mentions[0]?.fact.acceptance === fact.acceptance);
}

/** The number of the last ruling by which a person declared the finding open. Fixes from before it close nothing. */
export function reopenedAt({ rulings }: History): number {
  const isReopening = ({ decision, by }: RulingInFact) =>
    decision === "reopened" || (decision === "confirmed" && by === PERSON);
  return rulings.findLast(isReopening)?.fact.number ?? 0;
}
