// Runs each gate's command on the project as it stands, with or without a change, to learn whether it works.

import { relative } from "pathe";
import { matchAny } from "../config/glob.ts";
import { builtinOf, type Gate } from "../config/schema.ts";
import { inspectPath } from "../disk.ts";
import { isUtf8Name } from "../git/names.ts";
import { listFiles } from "../git/scan.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { gateFolder } from "./command_line.ts";
import { driftWarnings, type GateRunOptions, runAllGates } from "./run_all.ts";
import { type GateRun, isFailing } from "./run_gate.ts";

/** How many of its files a gate that takes `{files}` is tried on. */
const SAMPLE_SIZE = 20;

export interface Trial {
  id: string;
  /** A gate that `found-problems` works too. */
  outcome: "passed" | "found-problems" | "errored" | "not-tried";
  /** Why it errored, or was not tried. */
  reason: string | null;
  /** The findings that are grave enough to fail it. */
  problems: number;
  /** Those problems would fail a change that has nothing to do with them. */
  fails_any_change: boolean;
  /** Of the files that were tried, those whose problems would fail any change to them. */
  fails_changes_to: string[];
  duration_ms: number;
  output_tail: string;
}

/** No finding is recorded, and no loop starts. */
export async function tryGates(
  workspace: Workspace,
  observation: Observation,
  options: Pick<GateRunOptions, "signal" | "onStart">,
): Promise<{ trials: Trial[]; warnings: string[] }> {
  const { config } = observation;
  const { root } = workspace.repository;
  const files = await listFiles(workspace.repository);
  const commands = config.values.gates.filter((gate) => !builtinOf(gate));
  const untried = new Map<string, string>();
  const gates = commands.flatMap((gate): Gate[] => {
    const sample = gate.argv.includes("{files}") ? sampleFor(gate, { root, files }) : undefined;
    if (gate.writes_worktree) untried.set(gate.id, "it rewrites files");
    else if (sample?.length === 0) untried.set(gate.id, "no file matches it");
    if (untried.has(gate.id)) return [];
    const argv = gate.argv.flatMap((word) => word === "{files}" ? sample ?? [] : word);
    // A gate that blocked would keep those that depend on it from being tried.
    return [{ ...gate, argv, filter_mode: "nofilter", blocking: false }];
  });
  const summary = await runAllGates(
    workspace,
    { ...observation, config: { ...config, values: { ...config.values, gates } } },
    {
      ...options,
      ids: gates.map(({ id }) => id),
      useCache: false,
      finalPass: false,
      ciMode: false,
      allowUntrusted: true,
    },
  );
  const trials = commands.map((gate) => {
    const run = summary.runs.find(({ result }) => result.id === gate.id);
    return run ? trialOf(gate, run) : notTried(gate, untried.get(gate.id));
  });
  return { trials, warnings: driftWarnings(summary) };
}

/** Spread over all of the gate's files, as paths from its folder. */
function sampleFor(gate: Gate, { root, files }: { root: string; files: readonly string[] }): string[] {
  const folder = gateFolder(gate);
  const matching = files.filter(matchAny(gate.when_paths ?? [`${folder}/**`])).filter(isUtf8Name);
  const step = Math.ceil(matching.length / SAMPLE_SIZE);
  return matching.filter((path, at) => at % step === 0 && inspectPath(`${root}/${path}`)?.isFile)
    .map((path) => `./${relative(`/${folder}`, `/${path}`)}`);
}

function trialOf(gate: Gate, { result, diagnostics }: GateRun): Trial {
  const { id, reason, duration_ms, output_tail } = result;
  const tried = { id, reason, problems: 0, fails_any_change: false, fails_changes_to: [], duration_ms, output_tail };
  if (result.outcome === "errored") return { ...tried, outcome: "errored" };
  const problems = diagnostics.filter((found) => isFailing({ ...found, blocking: true }, { ...gate, blocking: true }));
  if (problems.length === 0) return { ...tried, outcome: "passed", output_tail: "" };
  const seesOldProblems = gate.filter_mode === "nofilter" && !gate.argv.includes("{files}");
  const seesWholeFiles = !seesOldProblems && (gate.filter_mode === "nofilter" || gate.filter_mode === "file");
  const files = new Set(problems.flatMap(({ file }) => file ?? []));
  return {
    ...tried,
    outcome: "found-problems",
    problems: problems.length,
    fails_any_change: gate.blocking && seesOldProblems,
    fails_changes_to: gate.blocking && seesWholeFiles ? [...files] : [],
    output_tail: gate.parser.type === "exit-code" ? output_tail : "",
  };
}

function notTried({ id }: Gate, reason = "it was interrupted"): Trial {
  return {
    id,
    outcome: "not-tried",
    reason,
    problems: 0,
    fails_any_change: false,
    fails_changes_to: [],
    duration_ms: 0,
    output_tail: "",
  };
}
