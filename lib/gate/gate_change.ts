import { canonicalJson } from "../digest.ts";
import { Failure } from "../failure.ts";
import type { RunRecord, SnapshotDocument } from "../store/formats/pass.ts";
import { warningsOf } from "../snapshot/describe.ts";
import { baseSelectionOf } from "../snapshot/earlier_pass.ts";
import { type Followed, followLoop } from "../snapshot/follow.ts";
import type { ChangeRequest } from "../snapshot/observe.ts";
import { recordPass } from "../snapshot/pass.ts";
import { changesSince } from "../snapshot/since.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";
import { type GateRunOptions, type GateRunSummary, gateRunWarnings, runAllGates } from "./run_all.ts";
import type { Suppressions } from "./context.ts";
import { loopAfter, recordAfter } from "./remember.ts";

export interface GateRequest extends ChangeRequest, GateRunOptions {
  /** The pass to record against, when it is not simply the latest. */
  snapshot?: SnapshotDocument;
  requireFreshTree: boolean;
  suppressionsFor?(observation: Followed): Promise<Suppressions>;
}

export interface GatedChange {
  observation: Followed;
  check: GateRunSummary;
  /** The run record that now holds the results. */
  record: RunRecord | undefined;
  finalPass: boolean;
  /** Edited after that pass was taken, and checked as they now stand. */
  changedSinceSnapshot: string[];
  warnings: string[];
}

const FRESH_SNAPSHOT = "Create a fresh snapshot: rereview snapshot";

/** Checks the live content, and records the results in the loop. */
export async function gateChange(workspace: Workspace, request: GateRequest): Promise<GatedChange> {
  const { loops, repository } = workspace;
  const { snapshot, ciMode } = request;
  const from = snapshot && baseSelectionOf(snapshot, { repository, loop: undefined, flag: "--snapshot" });
  const config = ciMode ? { ...request.config, noLocalOverride: true } : request.config;
  if (snapshot && !from) {
    throw new Failure("stale", "This snapshot is from review-fix-loop, whose hashes differ", FRESH_SNAPSHOT);
  }
  const observation = await followLoop(workspace, { ...request, config }, { from });
  const { live } = observation;
  const pass = snapshot ? loops.readRun(snapshot.run_id) : observation.last;
  const taken = snapshot ?? pass;
  if (taken && (snapshot || request.requireFreshTree)) refuseChangedRules(taken, observation, ciMode);
  const fresh = !taken || taken.snapshot_id === live.id;
  const changedSinceSnapshot = fresh || !pass ? [] : (await changesSince(repository, pass, live)).paths;
  if (request.requireFreshTree && (!fresh || (!taken && observation.ended))) {
    const which = changedSinceSnapshot.length ? `: ${someOf(changedSinceSnapshot)}` : "";
    throw new Failure(
      "stale",
      `The content has changed since the snapshot${which}; create a fresh snapshot`,
      FRESH_SNAPSHOT,
    );
  }

  const finalPass = request.finalPass || (taken?.final_pass ?? false);
  const check = await runAllGates(workspace, observation, {
    ...request,
    finalPass,
    suppressions: await request.suppressionsFor?.(observation),
  });
  const record = request.signal?.aborted ? undefined : await loops.folder.locked(async () => {
    // Another command may have moved the loop on while the gates ran.
    let loop = loops.readLoop();
    const opensLoop = !snapshot && !observation.loop && live.content.length > 0 && (!loop || observation.ended);
    if (opensLoop) {
      ({ loop } = await recordPass(workspace, observation, {
        config: observation.configRequest,
        finalPass,
        implicit: true,
      }));
    }
    const loopId = opensLoop ? loop?.id : snapshot?.loop?.id ?? observation.loop?.id;
    if (loop && loop.id === loopId) loops.writeLoop(loopAfter(loop, check, live));
    const stored = loops.readRun(opensLoop ? loop?.last_run : pass?.run_id);
    const updated = stored && recordAfter(stored, check, live);
    if (updated) loops.writeRecord(updated);
    return updated;
  });
  workspace.saveCache();
  const warnings = [...warningsOf(observation), ...gateRunWarnings(check)];
  if (changedSinceSnapshot.length) {
    warnings.push(`Changed since pass ${taken!.pass}, and checked as they now stand: ${someOf(changedSinceSnapshot)}`);
  }
  return { observation, check, record, finalPass, changedSinceSnapshot, warnings };
}

function refuseChangedRules(taken: RunRecord | SnapshotDocument, { config }: Followed, ciMode: boolean): void {
  // CI mode drops the override on purpose.
  const configChanged = taken.config_hash !== config.hash && !(ciMode && taken.local_override_applied);
  const rulesChanged = canonicalJson(taken.rule_hashes) !== canonicalJson(config.ruleHashes);
  if (!configChanged && !rulesChanged) return;
  const what = configChanged ? "gate config has" : "rule files have";
  throw new Failure("stale", `The ${what} changed since the snapshot; create a fresh snapshot`, FRESH_SNAPSHOT);
}
