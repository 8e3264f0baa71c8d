// Runs the gates that a change selects, reuses earlier passes, and sums the results up.

import { builtinOf, type Gate } from "../config/schema.ts";
import { Failure } from "../failure.ts";
import type { GateMemory } from "../store/formats/loop.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Observation } from "../snapshot/observe.ts";
import { changesSince } from "../snapshot/since.ts";
import { Slicer } from "../snapshot/slices.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { chooseFrom, someOf } from "../wording.ts";
import { gatesWithNoInputs, ungatedWarnings } from "./blind_spots.ts";
import { cacheKey } from "./cache_key.ts";
import { buildCommandLine } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import { type GateRun, runGate, trustWarning } from "./run_gate.ts";
import { runInOrder } from "./schedule.ts";
import { TouchLog } from "./touch_log.ts";

export interface GateRunOptions
  extends Pick<GateContext, "useCache" | "finalPass" | "ciMode" | "allowUntrusted" | "suppressions" | "signal"> {
  /** Run just these, whatever changed, and the planned gates that they depend on. */
  ids: readonly string[];
  /** Results from a moment ago, on this same content, that need no second run. */
  alreadyRun?: GateRunSummary["runs"];
  onStart?(gate: Gate): void;
}

export type GateRunStatus = "passed" | "failed" | "errored" | "stale" | "empty" | "no-gates";

export interface KeyedGateRun extends GateRun {
  /** The gate's cache key for the content that it ran on. */
  key: string;
}

export interface GateRunSummary {
  status: GateRunStatus;
  runs: KeyedGateRun[];
  passedOver: { id: string; reason: string }[];
  /** Every planned gate took part. */
  complete: boolean;
  /** Files that changed while the gates ran, even if they were put back. With any of these, the run does not count. */
  rewritten: string[];
  /** Those of `rewritten` that are as they were. */
  putBack: string[];
  /** New files that appeared meanwhile. */
  created: string[];
  warnings: string[];
}

type Drift = Pick<GateRunSummary, "rewritten" | "putBack" | "created">;

/** Runs the gates against the observed content, and then makes sure that it is still that content. */
export async function runAllGates(
  workspace: Workspace,
  observation: Observation,
  options: GateRunOptions,
): Promise<GateRunSummary> {
  const { live, config: { values: config }, loop } = observation;
  const { planned, passedOver } = selectGates(config.gates, live, options.finalPass);
  const chosen = options.ids.length ? withDependencies(options.ids, { all: config.gates, planned }) : planned;
  const context: GateContext = { ...options, workspace, live, slicer: new Slicer(config.slices) };
  const mayReuse = options.useCache && !options.finalPass && !options.ciMode;
  const earlierPasses = mayReuse && loop ? loop.gates.filter(({ result }) => result.outcome === "passed") : [];
  const withoutInputs = await gatesWithNoInputs(workspace, { gates: chosen, live });
  await using touches = new TouchLog(workspace, live);
  await using inCheckout = workspace.source.kind === "worktree"
    ? undefined
    : new (await import("./frozen/subject_runner.ts")).SubjectRunner(context);

  const runs = await runInOrder<KeyedGateRun>(chosen, async (gate, finished) => {
    const done = options.alreadyRun?.find((run) => run.gate.id === gate.id);
    if (done) return done;
    const command = buildCommandLine(gate, live, workspace.repository.programEnv);
    const key = await cacheKey(gate, live, { command, finalPass: options.finalPass });
    const blockedBy = gate.depends_on.find((id) => blocksDependants(finished.get(id)));
    const earlier = earlierPasses.find((memory) => memory.key === key);
    if (earlier && !blockedBy && !withoutInputs.includes(gate)) return { ...reusedRun(earlier, gate, context), key };
    const willRun = !blockedBy && command.batches.length > 0 && !options.suppressions?.waived.has(gate.id);
    if (willRun) options.onStart?.(gate);
    if (willRun && !builtinOf(gate)) {
      if (inCheckout) return { ...await inCheckout.run(gate, command), key };
      await touches.beforeCommand(gate);
    }
    return { ...await runGate(gate, context, { command, blockedBy }), key };
  });

  let drift: Drift = { rewritten: [], putBack: [], created: [] };
  const ranTools = runs.some((run) => ranTool(run) && !options.alreadyRun?.includes(run));
  if (ranTools && !options.signal?.aborted) drift = await driftSince(workspace, observation, touches);

  const warnings = withoutInputs.map(({ id }) =>
    `The inputs of the gate ${id} match no file, so it runs every time; mend its globs`
  );
  if (options.ids.length === 0) warnings.push(...ungatedWarnings(config.gates, live));
  return {
    status: statusOf(runs, live, drift.rewritten),
    runs,
    passedOver: passedOver.filter(({ id }) => !chosen.some((gate) => gate.id === id)),
    complete: planned.every((gate) => chosen.includes(gate)),
    ...drift,
    warnings,
  };
}

function withDependencies(
  ids: readonly string[],
  { all, planned }: { all: readonly Gate[]; planned: readonly Gate[] },
): Gate[] {
  const wanted = new Set(ids);
  // A set's iterator also visits what is added on the way, so this follows dependencies to any depth.
  for (const id of wanted) {
    const gate = all.find((gate) => gate.id === id);
    if (!gate) throw new Failure("usage", `Unknown gate "${id}"`, chooseFrom(id, all.map((gate) => gate.id)));
    for (const dependency of planned.filter((other) => gate.depends_on.includes(other.id))) wanted.add(dependency.id);
  }
  return all.filter(({ id }) => wanted.has(id));
}

function blocksDependants(run: GateRun | undefined): boolean {
  // A skipped gate that is not blocking reads as passed, but the failure before it still holds the chain up.
  return run?.result.status === "failed" || run?.skip === "blocked";
}

function ranTool({ gate, result }: GateRun): boolean {
  return !builtinOf(gate) && !result.cached && result.outcome !== "skipped";
}

/** The files that changed or appeared while the gates ran. */
export function driftedPaths(summary: GateRunSummary | undefined): string[] {
  return summary ? [...summary.rewritten, ...summary.created] : [];
}

export function driftWarnings({ runs, rewritten, putBack, created }: GateRunSummary): string[] {
  const changed = `The content changed while ${someOf(runs.filter(ranTool).map(({ gate }) => gate.id))} ran`;
  const warnings: string[] = [];
  if (rewritten.length > putBack.length) {
    const stillChanged = [...new Set(rewritten).difference(new Set(putBack))];
    warnings.push(`${changed}, so the results are about the earlier content: ${someOf(stillChanged)}`);
  }
  if (putBack.length > 0) {
    warnings.push(
      `${changed}, and was put back, so the results do not count ` +
        `(if a gate does that itself, give it "writes_worktree": true): ${someOf(putBack)}`,
    );
  }
  if (created.length > 0) {
    warnings.push(
      `${changed}; these new files were not checked (list generated ones in .gitignore): ${someOf(created)}`,
    );
  }
  return warnings;
}

export function gateRunWarnings(summary: GateRunSummary): string[] {
  return [...summary.warnings, ...driftWarnings(summary)];
}

function reusedRun({ result }: GateMemory, gate: Gate, context: GateContext): GateRun {
  // The warning depends on this run's flags, so the stored one is dropped.
  const { trust_warning: _earlier, ...rest } = result;
  return {
    gate,
    result: { ...rest, ...trustWarning(gate, context), cached: true, duration_ms: 0 },
    diagnostics: [],
    filtered: [],
  };
}

async function driftSince({ repository }: Workspace, observation: Observation, touches: TouchLog): Promise<Drift> {
  if (await touches.isSurelyAsRead()) return { rewritten: [], putBack: [], created: [] };
  const before = observation.live;
  const after = await observation.reread();
  // This comes second, so that a file which is put back between the two is seen by one of them.
  const touched = await touches.finish();
  const { paths } = await changesSince(repository, { base: before.base.commit, content: before.content }, after);
  const putBack = [...new Set(touched).difference(new Set(paths))];
  const drift: Drift = { rewritten: [...putBack], putBack, created: [] };
  for (const path of paths) {
    const state = after.paths.get(path);
    if (!before.paths.has(path) && state?.untracked && !state.head) drift.created.push(path);
    else drift.rewritten.push(path);
  }
  return drift;
}

function statusOf(runs: readonly GateRun[], live: LiveChange, rewritten: readonly string[]): GateRunStatus {
  const failing = runs.map(({ result }) => result).filter(({ status }) => status === "failed");
  if (failing.some(({ outcome }) => outcome === "errored")) return "errored";
  if (failing.length > 0) return "failed";
  if (rewritten.length > 0) return "stale";
  if (live.content.length === 0) return "empty";
  const anyVerdict = runs.some(({ result }) => result.outcome !== "skipped" && result.outcome !== "errored");
  return anyVerdict ? "passed" : "no-gates";
}
