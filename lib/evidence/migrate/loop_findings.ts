// Turns a worktree's old ledger into facts.

import type { LedgerFindingV1 } from "../../store/formats/version_1.ts";
import { PERSON } from "../evidence.ts";
import { COVERAGE_SOURCE, gateOf } from "../sources.ts";
import { unknownContent } from "./contents.ts";
import {
  type FactDrafts,
  isOpen,
  type Occurrence,
  type OldFix,
  type OldMention,
  type OldRuling,
} from "./fact_drafts.ts";
import type { LoopContents } from "./loop_contents.ts";
import type { OldLedger } from "./old_state.ts";

/** Returns the closed findings that could not be tied to the content that they were reported on. */
export async function addLoopFindings(
  drafts: FactDrafts,
  ledger: OldLedger,
  contents: LoopContents,
): Promise<LedgerFindingV1[]> {
  const byId = new Map(ledger.findings.map((old) => [old.id, old]));
  const everyLatest = [...contents.loops.values()].flatMap(({ latest }) => latest ?? []);
  const past = [...ledger.closed ?? []];
  const untied: LedgerFindingV1[] = [];
  const ofGates: Occurrence[] = [];
  const firstReports: OldMention[] = [];
  const reports: OldMention[] = [];
  const stillOpen: OldMention[] = [];
  const dismissals: OldRuling[] = [];
  const fixes: OldFix[] = [];

  for (const old of ledger.findings) {
    const key = await contents.stateKeyOf(old);
    const { id: runningLoop, latest } = contents.loops.get(key) ?? {};
    const lastLoop = old.target === null ? old.loop || null : `target-${key}`;
    const loop = isOpen(old) ? runningLoop ?? lastLoop : lastLoop;
    // The finding for a file that could not be shown came from no reply, and is about the content that first had it.
    const reportedOn = contents.withId(old.source === COVERAGE_SOURCE ? old.first_seen : old.reported_on?.snapshot_id);
    const content = latest ?? reportedOn ?? unknownContent(old.location.file, old.target);

    if (old.dismissed) {
      const { reason, at } = old.dismissed;
      const others = everyLatest.filter(({ target }) => (target === null) === (old.target === null));
      const candidates = [...new Set([content, reportedOn ?? contents.withId(old.first_seen) ?? content, ...others])];
      // A target's dismissal with no lines was given in the change's loop, and held in the target's for good.
      const dismissedIn = old.target === null ? old.dismissed.loop : lastLoop;
      dismissals.push({ old, content, loop: dismissedIn, decision: "dismissed", reason, by: PERSON, at, candidates });
    }
    if (gateOf(old) !== undefined) {
      ofGates.push({ old, content, loop });
      continue;
    }

    const fixedOn = old.state === "fixed" && !old.dismissed ? contents.withId(old.asked_on) : undefined;
    // Without its fix, a fixed finding would be open wherever its change is.
    const isTied = reportedOn !== undefined && (old.state !== "fixed" || fixedOn !== undefined);
    if (isTied) {
      const original = old.state === "duplicate" ? byId.get(old.duplicate_of ?? "") : undefined;
      const firstLoop = contents.firstLoopOf(reportedOn) ?? loop;
      const raisedOn = contents.withId(old.first_seen);
      if (raisedOn && raisedOn !== reportedOn) {
        firstReports.push({ old, content: raisedOn, loop: contents.firstLoopOf(raisedOn) ?? loop, answer: "reported" });
      }
      reports.push({ old, content: reportedOn, loop: firstLoop, answer: "reported", original });
      if (firstLoop !== loop && content === reportedOn && isOpen(old)) {
        stillOpen.push({ old, content, loop, answer: "carried" });
      }
    } else if (!isOpen(old) && !old.dismissed) {
      untied.push(old);
      if (old.state === "fixed" && !fixedOn) past.push(old);
    }
    if (fixedOn) fixes.push({ old, content: fixedOn, loop, reportedOn });
    if (isOpen(old) && content !== reportedOn) {
      stillOpen.push({ old, content, loop, answer: old.asked_on === content.id ? "silent" : "carried" });
    }
  }

  await drafts.addPast(past);
  await drafts.addGateRuns(ofGates);
  for (const mentions of [firstReports, reports, stillOpen]) await drafts.addMentions(mentions);
  await drafts.addRulings(dismissals);
  await drafts.addFixes(fixes);
  return untied;
}
