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

export interface GateRunOptions
  extends Pick<GateContext, "finalPass" | "ciMode" | "allowUntrusted" | "suppressions" | "signal"> {
  /** Run just these, whatever changed, and the planned gates that they depend on. */
  ids: readonly string[];
  useCache: boolean;
  /** Results from a moment ago, on this same content, that need no second run. */
  alreadyRun?: GateRunSummary["runs"];
  onStart?(gate: Gate): void;
}

export type GateRunStatus = "passed" | "failed" | "errored" | "stale" | "empty" | "no-gates";

export interface GateRunSummary {
  status: GateRunStatus;
  runs: (GateRun & { key: string })[];
  passedOver: { id: string; reason: string }[];
  /** Every planned gate took part. */
  complete: boolean;
  /** Files that changed, and new files that appeared, while the gates ran. */
  rewritten: string[];
  created: string[];
  warnings: string[];
}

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
  const remembered = options.useCache && !options.finalPass && !options.ciMode ? loop?.gates ?? [] : [];
  const blind = await gatesWithNoInputs(workspace, { gates: chosen, live });

  const runs = await runInOrder<GateRunSummary["runs"][number]>(chosen, async (gate, finished) => {
    const done = options.alreadyRun?.find((run) => run.gate.id === gate.id);
    if (done) return done;
    const command = buildCommandLine(gate, live, workspace.repository.programEnv);
    const key = await cacheKey(gate, live, { command, finalPass: options.finalPass });
    const blockedBy = gate.depends_on.find((id) => blocksDependants(finished.get(id)));
    const hit = !blockedBy && !blind.includes(gate) &&
      remembered.find((memory) => memory.key === key && memory.result.outcome === "passed");
    if (hit) return { ...recall(hit, gate, context), key };
    if (!blockedBy && command.batches.length > 0 && !options.suppressions?.waived.has(gate.id)) options.onStart?.(gate);
    return { ...await runGate(gate, context, { command, blockedBy }), key };
  });

  const ranTools = runs.filter((run) => !options.alreadyRun?.includes(run)).some(ranTool);
  const drift = ranTools && !options.signal?.aborted
    ? await driftBetween(workspace, live, await observation.reread())
    : { rewritten: [], created: [] };
  return {
    status: statusOf(runs, live, drift.rewritten),
    runs,
    passedOver: passedOver.filter(({ id }) => !chosen.some((gate) => gate.id === id)),
    complete: planned.every((gate) => chosen.includes(gate)),
    ...drift,
    warnings: [
      ...blind.map(({ id }) => `The inputs of the gate ${id} match no file, so it runs every time; mend its globs`),
      ...options.ids.length ? [] : ungatedWarnings(config.gates, live),
    ],
  };
}

function withDependencies(
  ids: readonly string[],
  { all, planned }: { all: readonly Gate[]; planned: readonly Gate[] },
): Gate[] {
  const wanted = new Set(ids);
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
export function driftedPaths(check: GateRunSummary | undefined): string[] {
  return check ? [...check.rewritten, ...check.created] : [];
}

export function driftWarnings({ runs, rewritten, created }: GateRunSummary): string[] {
  const changed = `The content changed while ${someOf(runs.filter(ranTool).map(({ gate }) => gate.id))} ran`;
  return [
    ...rewritten.length ? [`${changed}, so the results are about the earlier content: ${someOf(rewritten)}`] : [],
    ...created.length
      ? [`${changed}; these new files were not checked (list generated ones in .gitignore): ${someOf(created)}`]
      : [],
  ];
}

export function gateRunWarnings(check: GateRunSummary): string[] {
  return [...check.warnings, ...driftWarnings(check)];
}

function recall({ result }: GateMemory, gate: Gate, context: GateContext): GateRun {
  const { trust_warning: _earlier, ...rest } = result;
  return {
    gate,
    result: { ...rest, ...trustWarning(gate, context), cached: true, duration_ms: 0 },
    diagnostics: [],
    filtered: [],
  };
}

async function driftBetween(
  workspace: Workspace,
  before: LiveChange,
  after: LiveChange,
): Promise<Pick<GateRunSummary, "rewritten" | "created">> {
  const { paths } = await changesSince(
    workspace.repository,
    { base: before.base.commit, content: before.content },
    after,
  );
  const isNew = (path: string) =>
    !before.paths.has(path) && after.paths.get(path)?.untracked && !after.paths.get(path)?.head;
  return { rewritten: paths.filter((path) => !isNew(path)), created: paths.filter(isNew) };
}

function statusOf(runs: readonly GateRun[], live: LiveChange, rewritten: readonly string[]): GateRunStatus {
  const failing = runs.map(({ result }) => result).filter(({ status }) => status === "failed");
  if (failing.some(({ outcome }) => outcome === "errored")) return "errored";
  if (failing.length > 0) return "failed";
  if (rewritten.length > 0) return "stale";
  if (live.content.length === 0) return "empty";
  return runs.some(({ result }) => result.outcome !== "skipped" && result.outcome !== "errored")
    ? "passed"
    : "no-gates";
}
