import { matchAny } from "../config/glob.ts";
import type { GateRunSummary } from "../gate/run_all.ts";
import type { PacketReceipt, ReviewState } from "../store/formats/review_state.ts";
import { changesIn } from "../snapshot/live_change.ts";
import { changesSince, type Since } from "../snapshot/since.ts";
import type { ReviewContext } from "./context.ts";
import type { ReviewableDiff } from "./packets/reviewable_diff.ts";
import type { Reviewer } from "./reviewers.ts";

/** Who answered a packet that came back through `submit`. */
export const SELF = "self";

/** Drops what was reviewed under other instructions, or by an agent that `accepts` does not take. */
export function dropOutdatedCoverage({ state, panel }: ReviewContext, accepts: (agent: string) => boolean): void {
  const holds = ({ reviewer, basis, by }: ReviewState["coverage"][number]) =>
    panel.reviewers.some((other) => other.id === reviewer && other.basis === basis) && by.every(accepts);
  if (state.coverage.every(holds)) return;
  state.coverage = state.coverage.filter(holds);
  state.answered_parts = [];
}

export function readBy({ state }: ReviewContext, reviewer: Reviewer): ReviewState["coverage"][number] | undefined {
  return state.coverage.find((entry) => entry.reviewer === reviewer.id);
}

/** What this reviewer has not read as it now stands. */
export function unreadBy(desk: ReviewContext, reviewer: Reviewer, { overLimit }: ReviewableDiff): Promise<Since> {
  const isDue = ({ path }: { path: string }) => reviewer.covers(path) && !overLimit.has(path);
  const read = readBy(desk, reviewer)?.content.filter(isDue) ?? [];
  // Each file may have been read against another base, so none is named.
  return changesSince(desk.workspace.repository, { content: read }, {
    ...desk.live,
    content: desk.live.content.filter(isDue),
  });
}

export function markRead({ state, live }: ReviewContext, ticket: PacketReceipt, by: string): void {
  let entry = state.coverage.find(({ reviewer }) => reviewer === ticket.reviewer);
  if (!entry) state.coverage.push(entry = { reviewer: ticket.reviewer, basis: ticket.basis, by: [], content: [] });
  if (!entry.by.includes(by)) entry.by.push(by);
  if (ticket.parts.length > 0) state.answered_parts.push(ticket.packet_id);
  if (!ticket.parts.every((part) => state.answered_parts.includes(part))) return;
  state.answered_parts = state.answered_parts.filter((part) => !ticket.parts.includes(part));
  const paths = new Set(ticket.paths);
  entry.content = [
    ...entry.content.filter(({ path }) => !paths.has(path)),
    ...live.content.filter(({ path }) => paths.has(path)),
  ];
}

export interface CoverageReport {
  reviewed: string[];
  gates_only: string[];
  not_reviewed: string[];
}

export function reportCoverage(
  desk: ReviewContext,
  facts: { material: ReviewableDiff; unread: ReadonlySet<string>; check: GateRunSummary | undefined },
): CoverageReport {
  const { material, unread, check } = facts;
  const unshown = new Set(material.unshown.map(({ path }) => path));
  const binary = new Set(material.binary);
  const gated = new Set(
    check?.runs.flatMap(({ gate, result }) => {
      const gaveVerdict = result.outcome !== "errored" && result.outcome !== "skipped";
      return gaveVerdict
        ? changesIn(desk.live, gate.scope).map(({ path }) => path).filter(matchAny(gate.when_paths ?? ["**"]))
        : [];
    }),
  );
  const report: CoverageReport = { reviewed: [], gates_only: [], not_reviewed: [] };
  for (const { path } of desk.live.content) {
    const wasRead = !unread.has(path) && !material.overLimit.has(path) && !binary.has(path);
    report[unshown.has(path) ? "not_reviewed" : wasRead ? "reviewed" : gated.has(path) ? "gates_only" : "not_reviewed"]
      .push(path);
  }
  return report;
}
