// How `status` and the tracking commands show a chain and its records.

import type { CorrectionCounts } from "../../store/formats/corrected_lines.ts";
import { formatTally } from "../../track/lines/tallies.ts";
import type { RecordSummary, TrackingStatus } from "../../track/tracking_status.ts";
import { count } from "../../wording.ts";
import type { Line } from "../terminal.ts";

export function recordLine(record: RecordSummary): Line {
  const facts = [record.corrections ? describeCorrections(record.corrections) : describeOldRecord(record)];
  if (record.analysis === "pending") facts.push("analysis pending");
  return ["  ", ["cyan", record.id], `  ${facts.join(", ")}  `, ["dim", record.subject]];
}

export function describeCorrections({ written, corrected, unknown }: CorrectionCounts): string {
  return `${count(written, "line")} written, ${corrected} corrected${unknown > 0 ? `, ${unknown} unknown` : ""}`;
}

/** It is from before corrections were counted. */
function describeOldRecord({ pass_through, lines }: RecordSummary): string {
  const review = pass_through ? "passed through" : `review ${formatTally(lines.review)}`;
  return `first version ${formatTally(lines.agent)}, ${review}`;
}

export function trackingLines(status: TrackingStatus): Line[] {
  if (!status.enabled && status.records.length === 0) return [];
  return [`Tracking: ${describeState(status)}`, ...status.records.map(recordLine)];
}

function describeState({ enabled, chain }: TrackingStatus): string {
  if (!enabled) return "off";
  if (chain?.unsettled) return 'HEAD has moved since the last hook; "rereview settle" catches up';
  if (!chain || chain.files.length === 0) return "waiting for an agent's first version";
  const files = count(chain.files.length, "file");
  const snapshots = count(chain.snapshots, "snapshot");
  return `agent work in ${files}, ${snapshots}, ${count(chain.feedback, "message")} of feedback`;
}
