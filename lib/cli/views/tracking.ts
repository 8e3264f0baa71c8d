// How `status` and the tracking commands show a chain and its records.

import { formatTally } from "../../track/lines/tallies.ts";
import type { RecordSummary, TrackingStatus } from "../../track/tracking_status.ts";
import { count } from "../../wording.ts";
import type { Line } from "../terminal.ts";

export function recordLine(record: RecordSummary): Line {
  const sizes = `  first version ${formatTally(record.lines.agent)}, ${describeReview(record)}  `;
  return ["  ", ["cyan", record.id], sizes, ["dim", record.subject]];
}

function describeReview({ pass_through, lines, analysis }: RecordSummary): string {
  if (pass_through) return "passed through";
  const review = `review ${formatTally(lines.review)}`;
  return analysis === "pending" ? `${review}, analysis pending` : review;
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
