import { signed } from "../../report/markdown_report.ts";
import type { RecordSummary, TrackingStatus } from "../../track/tracking_status.ts";
import { count } from "../../wording.ts";
import type { Line } from "../terminal.ts";

export function recordLine({ id, subject, pass_through, lines, analysis }: RecordSummary): Line {
  const review = pass_through
    ? "passed through"
    : `review ${signed(lines.review)}${analysis === "pending" ? ", analysis pending" : ""}`;
  return ["  ", ["cyan", id], `  first version ${signed(lines.agent)}, ${review}  `, ["dim", subject]];
}

export function trackingLines({ enabled, chain, records }: TrackingStatus): Line[] {
  if (!enabled && records.length === 0) return [];
  const state = !enabled
    ? "off"
    : chain?.unsettled
    ? 'HEAD has moved since the last hook; "rereview settle" catches up'
    : chain?.files.length
    ? `agent work in ${count(chain.files.length, "file")}, ${count(chain.snapshots, "snapshot")}, ${
      count(chain.feedback, "message")
    } of feedback`
    : "waiting for an agent's first version";
  return [`Tracking: ${state}`, ...records.map(recordLine)];
}
