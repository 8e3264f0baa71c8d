// Rebuilds a damaged loop file or run record from the files that repeat most of it. Whatever they do not repeat takes
// the value that reuses nothing.

import * as v from "valibot";
import type { Loop } from "./formats/loop.ts";
import { type RunRecord, RunRecordSchema, type SnapshotDocument } from "./formats/pass.ts";

/** `before` is the run that came before `last` on the same branch. */
export function loopFromRun(last: RunRecord, before: RunRecord | undefined): Loop | undefined {
  if (!last.loop) return undefined;
  const { id, worktree, branch, pin, revision } = last.loop;
  return {
    schema: 1,
    id,
    worktree,
    branch,
    started_at: timeOfRun(id),
    pin,
    mode: last.mode,
    revision,
    config: { ruleFiles: [], noLocalOverride: last.local_override_disabled ?? false },
    pass: last.pass,
    last_run: last.run_id,
    previous_run: before?.loop?.id === id ? before.run_id : null,
    implicit: false,
    reviewed_run: null,
    gates: [],
    // A reviewer may have taken part, so passing gates alone must not make the content clean and end the loop.
    review: { open_slices: [] },
    clean: null,
  };
}

/** A loop's id is that of its first run, which starts with `YYYYMMDD-HHMMSS`. */
function timeOfRun(runId: string): string {
  return runId.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, "$1-$2-$3T$4:$5:$6.000Z");
}

/** The record as it was when the pass was taken, but without `content`, which a snapshot does not hold. */
export function recordFromSnapshot(runId: string, snapshot: SnapshotDocument): RunRecord {
  // Unlike the record's own format, this one drops the keys that only a snapshot has.
  return v.parse(v.object(RunRecordSchema.entries), {
    ...snapshot,
    run_id: runId,
    fixes: [],
    diagnostics: [],
    gates: [],
    residual_risks: [],
    stop_decision: "continue",
  });
}
