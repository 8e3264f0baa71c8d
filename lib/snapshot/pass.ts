// Takes a pass: stores the live change as a snapshot and a run record, and moves the loop on.

import { digestValue } from "../digest.ts";
import { Failure } from "../failure.ts";
import type { ConfigRequest, GateMemory, Loop } from "../store/formats/loop.ts";
import type { RunRecord, SnapshotDocument, SnapshotEntry } from "../store/formats/pass.ts";
import { newRunId } from "../store/loop_store.ts";
import { Redactor } from "../store/redaction.ts";
import { someOf } from "../wording.ts";
import { baselineOf, extentOf, nextAfterSnapshot, warningsOf } from "./describe.ts";
import { baseSelectionOf } from "./earlier_pass.ts";
import { describeScopes } from "./entries.ts";
import { selectGates } from "./gate_selection.ts";
import { type ChangeRequest, type Observation, observe } from "./observe.ts";
import { invalidatedSlices } from "./reuse.ts";
import { changesSince, hasBecomeIgnored, type Since } from "./since.ts";
import { Slicer } from "./slices.ts";
import type { Workspace } from "./workspace.ts";

export interface PassRequest extends ChangeRequest {
  pass?: number;
  restart?: boolean;
  finalPass?: boolean;
  /** The caller's word that this pass was reviewed. */
  previous?: RunRecord;
  warnings?: string[];
}

/** A snapshot that this release wrote, and so has every key. */
export type Snapshot = { [K in keyof SnapshotDocument]-?: SnapshotDocument[K] };

/** Takes the next pass of the loop, or the first of a new one. */
export function takePass(workspace: Workspace, request: PassRequest): Promise<Snapshot> {
  return workspace.loops.folder.locked(async () => {
    const restart = request.restart || request.pass === 1;
    const loop = restart ? undefined : workspace.loops.readLoop();
    const previous = restart ? undefined : request.previous;
    if ((request.pass ?? 1) > 1 && !loop && !previous) {
      throw new Failure(
        "usage",
        `Snapshot ${request.pass} needs an earlier snapshot, and there is none`,
        "Leave --pass out, or give --previous-run-record",
      );
    }
    const given = previous &&
      baseSelectionOf(previous, { repository: workspace.repository, loop, flag: "--previous-run-record" });
    const continuing = previous || request.pass ? loop ?? given : undefined;
    const observation = await observe(workspace, request, { loop, continuing });
    return (await recordPass(workspace, observation, { ...request, previous })).snapshot;
  });
}

export interface RecordOptions extends Pick<PassRequest, "pass" | "finalPass" | "previous" | "warnings"> {
  config: ConfigRequest;
  /** Taken on the way by another command. */
  implicit?: boolean;
}

/** Stores what was observed as a pass. The caller holds the lock. */
export async function recordPass(
  workspace: Workspace,
  observation: Observation,
  options: RecordOptions,
): Promise<{ snapshot: Snapshot; loop: Loop }> {
  const { loops, repository } = workspace;
  const { config, live, loop: running } = observation;
  const { previous } = options;
  // A pass that `gate` took of this same content is replaced, and so does not count twice.
  const replacesLast = running?.implicit && !previous && observation.last?.snapshot_id === live.id;
  const before = previous ?? (replacesLast ? loops.readRun(running.previous_run) : observation.last);
  const passesSoFar = running?.pass ?? previous?.pass ?? 0;
  const pass = options.pass ?? (replacesLast ? passesSoFar : passesSoFar + 1);
  const lastReviewed = previous ?? loops.readRun(running?.reviewed_run);
  const reviewed = lastReviewed?.content ? lastReviewed : undefined;
  const runId = newRunId(live.id);
  const loop: Loop = {
    schema: 1,
    id: running?.id ?? previous?.loop?.id ?? runId,
    worktree: repository.root,
    branch: loops.branch,
    started_at: running?.started_at ?? new Date().toISOString(),
    pin: live.base.pin,
    mode: live.mode.id,
    revision: observation.revision,
    config: options.config,
    pass,
    last_run: runId,
    previous_run: before?.content ? before.run_id : null,
    implicit: options.implicit ?? false,
    reviewed_run: reviewed?.run_id ?? null,
    gates: running?.gates ?? [],
    review: running?.review,
    clean: running?.clean ?? null,
  };

  const slicer = new Slicer(config.values.slices);
  const [entries, sinceLast, sinceReviewed] = await Promise.all([
    describeScopes(workspace, live, slicer),
    before && changesSince(repository, before, live),
    reviewed && changesSince(repository, reviewed, live),
    workspace.keepStaged(live.paths.values()),
  ]);
  const groups = slicer.group([
    ...live.content.map(({ path }) => path),
    ...sinceLast?.reverted ?? [],
    ...sinceReviewed?.paths ?? [],
  ]);
  const invalidated = invalidatedSlices({
    config,
    slicer,
    groups,
    reviewed: reviewed && sinceReviewed && { record: reviewed, changedPaths: sinceReviewed.paths },
    openSlices: openSlices(loop, previous),
  });
  const reloaded = groups.filter(({ id }) => invalidated.has(id));
  const finalPass = options.finalPass ?? false;
  const bySlice = Map.groupBy(live.content, ({ path }) => slicer.sliceOf(path));
  const shared = {
    schema: 1 as const,
    run_id: runId,
    loop: { id: loop.id, worktree: loop.worktree, branch: loop.branch, pin: loop.pin, revision: loop.revision },
    mode: live.mode.id,
    pass,
    final_pass: finalPass,
    snapshot_id: live.id,
    previous_snapshot_id: before?.snapshot_id ?? null,
    base: live.base.commit,
    config_hash: config.hash,
    rule_hashes: config.ruleHashes,
    scope_hashes: await hashEach(Object.entries(entries)),
    slice_hashes: await hashEach([...bySlice]),
    must_reload: reloaded.flatMap(({ paths }) => paths).sort(),
    reloaded_slices: reloaded.map(({ id }) => id).sort(),
    reused_slices: groups.map(({ id }) => id).filter((id) => !invalidated.has(id)).sort(),
    reuse_forbidden_slices: pass === 1 ? {} : Object.fromEntries(invalidated),
    planned_gates: selectGates(config.values.gates, live, finalPass).planned.map(({ id }) => id),
    ...config.provenance,
    ...loops.runPaths(runId),
  };
  const snapshot: Snapshot = {
    ...shared,
    ...baselineOf(live),
    ...extentOf(live),
    entries,
    slices: groups,
    changed_since_last_pass: sinceLast?.paths ?? [],
    reverted: [...new Set([...sinceLast?.reverted ?? [], ...sinceReviewed?.reverted ?? []])].sort(),
    warnings: passWarnings(workspace, observation, { ...options, entries, sinceLast }),
    next: nextAfterSnapshot(live, shared.must_reload.length),
  };

  const record: RunRecord = {
    ...shared,
    content: live.content,
    fixes: [],
    diagnostics: [],
    gates: [],
    residual_risks: [],
    stop_decision: "continue",
  };
  if (previous?.content && !loops.readRun(previous.run_id)?.content) loops.writeRecord(previous);
  const redactor = new Redactor(repository.programEnv, ...config.values.gates.map(({ env }) => env));
  loops.writeRun({ snapshot, record, config: redactor.json(config.effective) });
  // The loop file comes last: a kill before it leaves only a run that nothing points to.
  loops.writeLoop(loop);
  workspace.saveCache();
  await workspace.pruneIfDue({ loopEnded: observation.ended !== undefined });
  return { snapshot, loop };
}

interface PassFacts extends RecordOptions {
  entries: Record<string, SnapshotEntry[]>;
  sinceLast: Since | undefined;
}

function passWarnings(workspace: Workspace, observation: Observation, facts: PassFacts): string[] {
  const { previous, entries, sinceLast } = facts;
  const warnings = new Set([...facts.warnings ?? [], ...warningsOf(observation), ...workspace.warnings]);
  const ignored = sinceLast?.changes.filter((change) => hasBecomeIgnored(workspace.repository, change)) ?? [];
  if (ignored.length > 0) {
    warnings.add(`Now ignored by git, and so no longer reviewed: ${someOf(ignored.map(({ path }) => path))}`);
  }
  if (previous && !previous.content) {
    const why = previous.loop ? "was rebuilt after damage" : "is from review-fix-loop, whose hashes differ";
    warnings.add(`The previous record ${why}, so nothing of it is reused`);
  }
  for (const { path, not_compared: reason } of Object.values(entries).flat()) {
    // An unreadable file has a warning of its own.
    if (reason && !observation.live.paths.get(path)?.unreadable) {
      warnings.add(`${path} is hashed, but its lines are not compared: ${reason}`);
    }
  }
  return [...warnings];
}

/** The slices that still have a diagnostic or a finding, and so must be read again. */
function openSlices(loop: Loop, previous: RunRecord | undefined): Set<string> {
  // The caller's record, hand edits included, speaks for the gates that it holds, up to its own pass.
  const isOverruled = ({ pass, result }: GateMemory) =>
    previous && pass <= previous.pass && previous.gates.some(({ id }) => id === result.id);
  const later = loop.gates.filter((memory) => !isOverruled(memory)).flatMap((gate) => gate.open_slices);
  const recorded = previous?.stop_decision === "stop"
    ? []
    : previous?.diagnostics.flatMap(({ slice }) => slice ?? []) ?? [];
  return new Set([...later, ...recorded, ...loop.review?.open_slices ?? []]);
}

async function hashEach(members: readonly (readonly [string, unknown])[]): Promise<Record<string, string>> {
  return Object.fromEntries(await Promise.all(members.map(async ([id, value]) => [id, await digestValue(value)])));
}
