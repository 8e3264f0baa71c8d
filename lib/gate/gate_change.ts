// The work of `rereview gate`: reads the live change, runs its gates, and stores the results in the loop.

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
import { type GateChoice, mayRunGates } from "./foreign_code.ts";
import { loopAfter, recordAfter } from "./remember.ts";

export interface GateRequest extends ChangeRequest, GateRunOptions, GateChoice {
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
  const { snapshot, ciMode, requireFreshTree } = request;
  const from = snapshot && baseSelectionOf(snapshot, { repository, loop: undefined, flag: "--snapshot" });
  if (snapshot && !from) {
    throw new Failure("stale", "This snapshot is from review-fix-loop, whose hashes differ", FRESH_SNAPSHOT);
  }
  const config = ciMode ? { ...request.config, noLocalOverride: true } : request.config;
  const observation = await followLoop(workspace, { ...request, config }, { from });
  const { live } = observation;

  const passRecord = snapshot ? loops.readRun(snapshot.run_id) : observation.last;
  const pass = snapshot ?? passRecord;
  if (pass && (snapshot || requireFreshTree)) refuseChangedRules(pass, observation, ciMode);
  const contentChanged = pass !== undefined && pass.snapshot_id !== live.id;
  let changedSinceSnapshot: string[] = [];
  if (contentChanged && passRecord) changedSinceSnapshot = (await changesSince(repository, passRecord, live)).paths;
  if (requireFreshTree && (contentChanged || (!pass && observation.ended))) {
    const which = changedSinceSnapshot.length > 0 ? `: ${someOf(changedSinceSnapshot)}` : "";
    const message = `The content has changed since the snapshot${which}; create a fresh snapshot`;
    throw new Failure("stale", message, FRESH_SNAPSHOT);
  }

  const finalPass = request.finalPass || (pass?.final_pass ?? false);
  if (!mayRunGates(workspace, observation, request, request.ids)) {
    throw new Failure("usage", "No gate was run", "To have it only read, run: rereview review REV --no-gates");
  }
  const suppressions = await request.suppressionsFor?.(observation);
  const summary = await runAllGates(workspace, observation, { ...request, finalPass, suppressions });
  let record: RunRecord | undefined;
  if (!request.signal?.aborted) {
    const results = { observation, summary, snapshot, runId: passRecord?.run_id, finalPass };
    record = await loops.folder.locked(() => storeResults(workspace, results));
  }
  workspace.saveCache();
  // Only a loop's first `gate` takes a pass, so nothing else would prune the copies that the later ones store.
  await loops.folder.locked(() => workspace.pruneIfDue({ loopEnded: false }));

  const warnings = [...warningsOf(observation), ...gateRunWarnings(summary)];
  // To edit and run the gates again is the usual thing. Only a caller who named a snapshot expects its content.
  if (snapshot && changedSinceSnapshot.length > 0) {
    warnings.push(
      `Changed since snapshot ${snapshot.pass}, and checked as they now stand: ${someOf(changedSinceSnapshot)}`,
    );
  }
  return { observation, check: summary, record, finalPass, changedSinceSnapshot, warnings };
}

interface ResultsToStore {
  observation: Followed;
  summary: GateRunSummary;
  snapshot: SnapshotDocument | undefined;
  /** The run record of the pass that the gates ran against, if there was one. */
  runId: string | undefined;
  finalPass: boolean;
}

/** Starts a loop if none is running, and returns the run record that holds the results. The caller holds the lock. */
async function storeResults(workspace: Workspace, results: ResultsToStore): Promise<RunRecord | undefined> {
  const { observation, summary, snapshot, finalPass } = results;
  const { loops } = workspace;
  const { live } = observation;
  // The loop is read again, since another command may have moved it on while the gates ran.
  let loop = loops.readLoop();
  let loopId = snapshot?.loop?.id ?? observation.loop?.id;
  let { runId } = results;
  const startsLoop = !snapshot && !observation.loop && live.content.length > 0 && (!loop || observation.ended);
  if (startsLoop) {
    const options = { config: observation.configRequest, finalPass, implicit: true };
    loop = (await recordPass(workspace, observation, options)).loop;
    loopId = loop?.id;
    runId = loop?.last_run;
  }
  if (loop && loop.id === loopId) loops.writeLoop(loopAfter(loop, summary, live));
  const stored = loops.readRun(runId);
  if (!stored) return undefined;
  const updated = recordAfter(stored, summary, live);
  loops.writeRecord(updated);
  return updated;
}

function refuseChangedRules(pass: RunRecord | SnapshotDocument, { config }: Followed, ciMode: boolean): void {
  // CI mode drops the local override on purpose, so the hash that this changes is no reason to refuse.
  const configChanged = pass.config_hash !== config.hash && !(ciMode && pass.local_override_applied);
  const rulesChanged = canonicalJson(pass.rule_hashes) !== canonicalJson(config.ruleHashes);
  if (!configChanged && !rulesChanged) return;
  const what = configChanged ? "gate config has" : "rule files have";
  throw new Failure("stale", `The ${what} changed since the snapshot; create a fresh snapshot`, FRESH_SNAPSHOT);
}
