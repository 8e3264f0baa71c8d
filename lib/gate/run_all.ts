// Runs the gates that a change selects, reuses earlier passes, and sums the results up.

import { builtinOf, type Gate } from "../config/schema.ts";
import type { GateResult } from "../store/formats/gate_result.ts";
import type { GateMemory } from "../store/formats/loop.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Observation } from "../snapshot/observe.ts";
import { changesSince } from "../snapshot/since.ts";
import { Slicer } from "../snapshot/slices.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";
import { gatesWithNoInputs, ungatedWarnings } from "./blind_spots.ts";
import { cacheKey } from "./cache_key.ts";
import { buildCommandLine, type CommandLine } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import { FailFast } from "./fail_fast.ts";
import { noteLastErrors } from "./last_errors.ts";
import { gateNamed, leftOutGates } from "./left_out.ts";
import { type GateRun, isRefused, runGate, trustWarning } from "./run_gate.ts";
import { runInOrder } from "./schedule.ts";
import { TouchLog } from "./touch_log.ts";

export interface GateRunOptions
  extends Pick<GateContext, "useCache" | "finalPass" | "ciMode" | "allowUntrusted" | "suppressions" | "signal"> {
  /** Run just these, whatever changed, and the planned gates that they depend on. */
  ids: readonly string[];
  /** Results from a moment ago, on this same content, that need no second run. */
  alreadyRun?: GateRunSummary["runs"];
  /** Leave these out, and the gates that depend on them. */
  skip?: readonly string[];
  failFast?: boolean;
  /** Returns the function that is told how the gate ended. */
  onStart?(gate: Gate): GateEnded;
}

/** With `isRunEnding`, no gate that is left will be waited for. */
export type GateEnded = (run: GateRun, state: { isRunEnding: boolean }) => void;

export type GateRunStatus = "passed" | "partial" | "failed" | "errored" | "stale" | "empty" | "no-gates";

export interface KeyedGateRun extends GateRun {
  /** The gate's cache key for the content that it ran on. */
  key: string;
}

export interface GateRunSummary {
  status: GateRunStatus;
  runs: KeyedGateRun[];
  /** The gates that were left out or stopped. They are kept apart from `runs`, so that nothing of them is stored. */
  unfinished: GateResult[];
  /** The ids that `skip` has left out, whether or not those gates apply. */
  leftOut: string[];
  /** The gates that apply to the change, whether or not they took part. */
  planned: string[];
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

/** A gate that was left out or stopped has no key. */
type Attempt = GateRun & { key?: string };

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
  const leftOut = leftOutGates(config.gates, options.skip);
  using failFast = new FailFast(options.signal);
  const generatedGlobs = config.generated;
  const context: GateContext = { ...options, workspace, live, slicer: new Slicer(config.slices), generatedGlobs };
  const stoppable: GateContext = { ...context, signal: failFast.signal };
  const mayReuse = options.useCache && !options.finalPass && !options.ciMode;
  const earlierPasses = mayReuse && loop ? loop.gates.filter(({ result }) => result.outcome === "passed") : [];
  const withoutInputs = await gatesWithNoInputs(workspace, { gates: chosen, live });
  await using touches = new TouchLog(workspace, live);
  await using inCheckout = workspace.source.kind === "worktree"
    ? undefined
    : new (await import("./frozen/subject_runner.ts")).SubjectRunner(stoppable);

  // To stop a gate while it rewrites the user's files could leave one of them half written.
  const mustFinish = (gate: Gate) => gate.writes_worktree && !inCheckout;
  const stopped = (gate: Gate, command: CommandLine) =>
    withoutVerdict(gate, context, {
      command,
      status: "failed",
      reason: `stopped, as ${failFast.failedGate} did not pass`,
    });
  let hasStartedTool = false;

  const runCommand = async (gate: Gate, command: CommandLine, key: string): Promise<Attempt> => {
    hasStartedTool = true;
    if (!inCheckout) await touches.beforeCommand(gate);
    const run =
      await (inCheckout?.run(gate, command) ?? runGate(gate, mustFinish(gate) ? context : stoppable, { command }));
    // Whatever a tool prints or exits with once it has been told to stop is no verdict.
    return failFast.hasStopped && !mustFinish(gate) ? await stopped(gate, command) : { ...run, key };
  };

  const attempts = await runInOrder<Attempt>(chosen, async (gate, finished) => {
    const done = options.alreadyRun?.find((run) => run.gate.id === gate.id);
    if (done) return done;
    const command = buildCommandLine(gate, live, workspace.repository.programEnv);
    const reason = leftOut.get(gate.id);
    if (reason) return await withoutVerdict(gate, context, { command, status: "passed", reason });
    const key = await cacheKey(gate, live, { command, finalPass: options.finalPass, generatedGlobs });
    const blockedBy = gate.depends_on.find((id) => blocksDependants(finished.get(id)));
    if (blockedBy && finished.get(blockedBy)?.key === undefined) return await stopped(gate, command);
    const earlier = earlierPasses.find((memory) => memory.key === key);
    if (earlier && !blockedBy && !withoutInputs.includes(gate)) return { ...reusedRun(earlier, gate, context), key };
    const willRun = !blockedBy && command.batches.length > 0 && !options.suppressions?.waived.has(gate.id);
    if (!willRun || isRefused(gate, context)) return { ...await runGate(gate, context, { command, blockedBy }), key };
    if (failFast.hasStopped && !builtinOf(gate)) return await stopped(gate, command);

    const ended = options.onStart?.(gate);
    const run = await (builtinOf(gate)
      ? runGate(gate, context, { command }).then((run) => ({ ...run, key }))
      : runCommand(gate, command, key));
    if (options.failFast) {
      failFast.noteResult(run.result);
    }
    const awaitsWriter = chosen.some((other) =>
      other !== gate && mustFinish(other) && !finished.has(other.id)
    );
    ended?.(run, { isRunEnding: failFast.failedGate !== undefined && !awaitsWriter });
    return run;
  });
  const runs = attempts.filter((attempt): attempt is KeyedGateRun => attempt.key !== undefined);
  if (!options.signal?.aborted) await noteLastErrors(workspace.loops.folder, runs);

  let drift: Drift = { rewritten: [], putBack: [], created: [] };
  if (hasStartedTool && !options.signal?.aborted) drift = await driftSince(workspace, observation, touches);

  const warnings = withoutInputs.map(({ id }) =>
    `The inputs of the gate ${id} match no file, so it runs every time; fix its globs`
  );
  if (options.ids.length === 0) warnings.push(...ungatedWarnings(config.gates, live));
  const status = statusOf(runs, live, drift.rewritten);
  return {
    status: leftOut.size > 0 && (status === "passed" || status === "no-gates") ? "partial" : status,
    runs,
    unfinished: attempts.filter(({ key }) => key === undefined).map(({ result }) => result),
    leftOut: [...leftOut.keys()],
    planned: planned.map(({ id }) => id),
    passedOver: passedOver.filter(({ id }) => !chosen.some((gate) => gate.id === id)),
    complete: planned.every(({ id }) => runs.some(({ gate }) => gate.id === id)),
    ...drift,
    warnings,
  };
}

/** The result of a gate that was left out or stopped. */
async function withoutVerdict(
  gate: Gate,
  context: GateContext,
  { command, ...said }: Pick<GateResult, "status" | "reason"> & { command: CommandLine },
): Promise<GateRun> {
  const run = await runGate(gate, { ...context, ciMode: false }, { command: { ...command, batches: [] } });
  return { ...run, result: { ...run.result, ...said } };
}

/** Every gate's result, for a person or a script to read. */
export function resultsOf({ runs, unfinished }: GateRunSummary): GateResult[] {
  return [...runs.map(({ result }) => result), ...unfinished];
}

function withDependencies(
  ids: readonly string[],
  { all, planned }: { all: readonly Gate[]; planned: readonly Gate[] },
): Gate[] {
  const wanted = new Set(ids);
  // A set's iterator also visits what is added on the way, so this follows dependencies to any depth.
  for (const id of wanted) {
    const gate = gateNamed(id, all);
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
  const tools = someOf(runs.filter(ranTool).map(({ gate }) => gate.id)) || "the gates";
  const changed = `The content changed while ${tools} ran`;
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
  return hasAnyVerdict(runs) ? "passed" : "no-gates";
}

export function hasAnyVerdict(runs: readonly GateRun[]): boolean {
  return runs.some(({ result }) => result.outcome !== "skipped" && result.outcome !== "errored");
}
