// How one finding stands in one subject.

import type { AcceptanceFinding } from "../store/formats/acceptance.ts";
import type { Reading } from "../store/formats/evidence.ts";
import type { Finding, FindingSeverity, FindingState, Location } from "../store/formats/finding.ts";
import type { Sighting } from "./anchor.ts";
import type { Numbered, Policy } from "./evidence.ts";
import { shownId } from "./finding_ids.ts";
import type { TieInFact } from "./history.ts";
import { isWorse } from "./sources.ts";

export type DispositionStatus = Pick<AcceptanceFinding, "status" | "because" | "by" | "duplicate_of" | "resolved_by">;

export interface FindingStatus extends Omit<Finding, "earlier_id"> {
  /** As it is stored. Its `id` differs from the one that is shown only where a migrated id applies. */
  stored: Finding;
  state: FindingState;
  open: boolean;
  blocking: boolean;
  location: Location;
  /** How many lines it covers. */
  span: number;
  /** Its lines are as they were when it was last tied to them. */
  intact: boolean;
  /** It names a file or a line that is not there. */
  missing: boolean;
  dismissed: { reason: string; at: string } | null;
  duplicate_of: string | null;
  /** The tie through which the subject holds it. A gate's finding, a closed one and a merged one have none. */
  tie?: TieInFact;
  /** The reading whose content a fix is measured from. */
  lastReport?: Numbered<Reading>;
  /** Someone has reported it on this very content, so only a change can close it. */
  isReportedHere: boolean;
  /** A reviewer has yet to say whether this content still has it. */
  awaitsAnswer: boolean;
  /** A reviewer was asked about it on this content, and said nothing. */
  wasPassedOver: boolean;
  /** A reading showed the subject to hold its fix. Otherwise `fixed` only means that its change is gone. */
  hasFix: boolean;
  /** Set under the policy of an acceptance. */
  disposition?: DispositionStatus;
}

type Particulars = Partial<Omit<FindingStatus, "open" | "blocking">> & Pick<FindingStatus, "state">;

/** Fills in a status from the few things that differ between findings. */
export function findingStatus(
  finding: Finding,
  { location, span, intact, missing }: Sighting,
  policy: Policy,
  particulars: Particulars,
): FindingStatus {
  const { earlier_id: _, ...description } = finding;
  const severity = particulars.severity ?? finding.severity;
  const open = (particulars.state === "new" || particulars.state === "persists") && !particulars.dismissed;
  return {
    ...description,
    id: shownId(finding, policy),
    stored: finding,
    location,
    span,
    intact,
    missing,
    dismissed: null,
    duplicate_of: null,
    isReportedHere: false,
    awaitsAnswer: false,
    wasPassedOver: false,
    hasFix: false,
    ...particulars,
    open,
    blocking: open && wouldBlock({ fails_gate: finding.fails_gate, severity }, policy),
  };
}

export function wouldBlock(
  { fails_gate, severity }: { fails_gate: boolean | null; severity: FindingSeverity },
  { blockAt }: Pick<Policy, "blockAt">,
): boolean {
  return fails_gate ?? !isWorse(blockAt, severity);
}

/** For a closed finding, whose lines are no longer followed. */
export function lastSeenAt(location: Location): Sighting {
  return { location, span: 1, intact: false, missing: false };
}
