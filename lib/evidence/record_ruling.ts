// Turns a person's command, or the owner's reply, into a fact.

import type { FindingRuling, Ruling } from "../store/formats/evidence.ts";
import type { FindingStatus } from "./finding_status.ts";
import { headerOf, isSamePlace, type Recording, settleTies, tieAgain } from "./new_fact.ts";
import { gateOf } from "./sources.ts";

export interface FindingDecision extends Pick<FindingRuling, "decision" | "reason" | "by"> {
  finding: FindingStatus;
  /** For a duplicate, the finding that it repeats. */
  original?: FindingStatus;
}

export function recordRuling(recording: Recording, decisions: readonly FindingDecision[]): Ruling {
  const { subject } = recording;
  const drafts = decisions.map(({ finding, original, ...decision }) => {
    const tie = tieAgain(subject, finding);
    return {
      ...decision,
      ...tie,
      // A gate's finding is open when its gate says so, and needs no tie to the change.
      origin: gateOf(finding) === undefined ? tie.origin : [],
      finding: { ...finding.stored, severity: finding.severity },
      duplicate_of: original?.stored.id ?? null,
      same_place: original !== undefined && original.state !== "fixed" && isSamePlace(finding, original),
    };
  });
  const { changes, ties } = settleTies(subject, drafts);
  return { ...headerOf(recording, changes), kind: "ruling", rulings: ties };
}
