// Works out how a gate's command is called: its arguments with the placeholders filled in, its folder and its
// environment.

import { matchAny, normalisePath } from "../config/glob.ts";
import type { Gate } from "../config/schema.ts";
import { pathInside } from "../disk.ts";
import { isUtf8Name } from "../git/names.ts";
import type { Repository } from "../git/repository.ts";
import { isRegularFile } from "../git/version.ts";
import { type Environment, ON_WINDOWS } from "../process/find_program.ts";
import { baselineOf } from "../snapshot/describe.ts";
import { changesIn, diskVersion, type LiveChange } from "../snapshot/live_change.ts";

/** Wrappers such as npx join the arguments into one, which Linux caps at 128 KiB and cmd.exe at 8,191 characters. */
const ARGUMENT_BYTES = ON_WINDOWS ? 7_000 : 100_000;

/** `${NAME}`, or `${NAME:-FALLBACK}`. */
const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

export interface CommandLine {
  /** With every placeholder filled in, as if all the files fitted one call. */
  argv: string[];
  /** One per call. None when the gate takes files and there are none. */
  batches: string[][];
  /** The root-relative paths behind `{files}`. */
  files: string[];
  /** Why the command cannot be built. */
  problem?: string;
}

export function buildCommandLine(gate: Gate, live: LiveChange, env: Environment): CommandLine {
  const { words, problem: placeholderProblem } = fillPlaceholders(gate.argv, live);
  let problem = unsetVariableProblem(gate, env) ?? placeholderProblem;
  const fileSlots = words.filter((word) => word === "{files}").length;
  if (fileSlots === 0) return { argv: words, batches: [words], files: [], problem };

  const cwd = gateFolder(gate);
  const files = filesFor(gate, live);
  const misnamed = files.find((path) => !isUtf8Name(path));
  if (misnamed) problem = `the name ${misnamed} is not UTF-8, so it cannot be passed on; rename the file`;
  const names = files.map((path) => asArgument(path, cwd));
  const withFiles = (some: readonly string[]) => words.flatMap((word) => word === "{files}" ? some : word);
  const bytesForNames = (ARGUMENT_BYTES - sizeOf(words.join(" "))) / fileSlots;
  return { argv: withFiles(names), batches: inBatches(names, bytesForNames).map(withFiles), files, problem };
}

/** Fills in every placeholder but `{files}`. */
function fillPlaceholders(argv: readonly string[], live: LiveChange): { words: string[]; problem?: string } {
  const values: Record<string, string | null> = { ...baselineOf(live), base: live.base.commit, snapshot_id: live.id };
  let problem: string | undefined;
  const fill = (placeholder: string, name: string): string => {
    if (values[name] === null) {
      const hint = live.base.commit ? "use {base}, or give --base REV" : "make a first commit";
      problem = `${placeholder} has no value, because the change covers no branch; ${hint}`;
    }
    return values[name] ?? placeholder;
  };
  const words = argv.map((word) => word.replace(/\{(baseline|merge_base|base|snapshot_id)\}/g, fill));
  return { words, problem };
}

function unsetVariableProblem(gate: Gate, env: Environment): string | undefined {
  for (const value of Object.values(gate.env)) {
    for (const [, name = "", fallback] of value.matchAll(VARIABLE)) {
      if (fallback === undefined && env[name] === undefined) {
        return `its env needs \${${name}}, which is not set; set it, or write \${${name}:-}`;
      }
    }
  }
  return undefined;
}

/** Root-relative; empty for the root. */
export function gateFolder(gate: Gate): string {
  return normalisePath(gate.cwd).replace(/^\.$/, "");
}

/** The changed files that are on disk: those that match `when_paths`, or else those under the gate's folder. */
function filesFor(gate: Gate, live: LiveChange): string[] {
  const cwd = gateFolder(gate);
  const wanted = gate.when_paths ? matchAny(gate.when_paths) : (path: string) => !cwd || path.startsWith(`${cwd}/`);
  const paths = changesIn(live, gate.scope).map(({ path }) => path);
  return paths.filter((path) => wanted(path) && isRegularFile(diskVersion(live, path)));
}

function asArgument(path: string, cwd: string): string {
  let relative = path;
  if (cwd) relative = pathInside(cwd, path) ?? "../".repeat(cwd.split("/").length) + path;
  // Tools read these as an option, a file of arguments, or a negated pattern.
  return /^[-+@!#:]/.test(relative) ? `./${relative}` : relative;
}

function sizeOf(word: string): number {
  // With room for its terminator, its pointer, and the quotes that a wrapper may add.
  return new TextEncoder().encode(word).length + 11;
}

function inBatches(names: readonly string[], bytesPerBatch: number): string[][] {
  const batches: string[][] = [];
  let batch: string[] = [];
  let used = 0;
  for (const name of names) {
    const size = sizeOf(name);
    if (batch.length > 0 && used + size > bytesPerBatch) {
      batches.push(batch);
      batch = [];
      used = 0;
    }
    batch.push(name);
    used += size;
  }
  if (batch.length > 0) batches.push(batch);
  return batches;
}

/** True for `git diff …`, which reads git's own stages rather than just the files. */
export function isGitDiff({ argv: [program, ...args] }: Gate): boolean {
  const subcommand = args.find((word) => !word.startsWith("-")) ?? "";
  return program === "git" && /^diff(-index|-files)?$/.test(subcommand);
}

/** A hook's git variables would send a gate's own git commands to the wrong index. Only `git diff` needs them. */
export function gateEnvironment(gate: Gate, { programEnv, location }: Repository): Environment {
  const env: Record<string, string> = isGitDiff(gate) ? { ...programEnv, ...location } : { ...programEnv };
  for (const [name, value] of Object.entries(gate.env)) {
    const template = ON_WINDOWS ? withWindowsSeparators(name, value) : value;
    env[name] = template.replace(VARIABLE, (_, variable, fallback = "") => programEnv[variable] || fallback);
  }
  return env;
}

/** A team shares its config, so a list of folders such as `.:${PYTHONPATH}` has colons on every system. */
export function withWindowsSeparators(name: string, value: string): string {
  return name.endsWith("PATH") ? value.replace(/:(?=\$\{)|(?<=\}):/g, ";") : value;
}
