import { matchAny, normalisePath } from "../config/glob.ts";
import type { Gate } from "../config/schema.ts";
import { pathInside } from "../disk.ts";
import { isUtf8Name } from "../git/names.ts";
import type { Repository } from "../git/repository.ts";
import { isRegularFile } from "../git/version.ts";
import { type Environment, ON_WINDOWS } from "../process/find_program.ts";
import { baselineOf } from "../snapshot/describe.ts";
import { changesIn, type LiveChange } from "../snapshot/live_change.ts";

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
  const values: Record<string, string | null> = { ...baselineOf(live), base: live.base.commit, snapshot_id: live.id };
  let problem: string | undefined;
  const words = gate.argv.map((word) =>
    word.replace(/\{(baseline|merge_base|base|snapshot_id)\}/g, (placeholder, name) => {
      if (values[name] === null) {
        const hint = live.base.commit ? "use {base}, or pass --base REV" : "make a first commit";
        problem = `${placeholder} has no value, because the change covers no branch; ${hint}`;
      }
      return values[name] ?? placeholder;
    })
  );
  const unset = Object.values(gate.env).flatMap((value) => [...value.matchAll(VARIABLE)])
    .find(([, name, fallback]) => fallback === undefined && env[name!] === undefined)?.[1];
  if (unset) problem = `its env needs \${${unset}}, which is not set; set it, or write \${${unset}:-}`;
  if (!words.includes("{files}")) return { argv: words, batches: [words], files: [], problem };

  const cwd = gateFolder(gate);
  const files = filesFor(gate, live);
  const misnamed = files.find((path) => !isUtf8Name(path));
  if (misnamed) problem = `the name ${misnamed} is not UTF-8, so it cannot be passed on; rename the file`;
  const names = files.map((path) => asArgument(path, cwd));
  const withFiles = (some: readonly string[]) => words.flatMap((word) => word === "{files}" ? some : word);
  const room = (ARGUMENT_BYTES - sizeOf(words.join(" "))) / words.filter((word) => word === "{files}").length;
  return { argv: withFiles(names), batches: inBatches(names, room).map(withFiles), files, problem };
}

/** Root-relative; empty for the root. */
export function gateFolder(gate: Gate): string {
  return normalisePath(gate.cwd).replace(/^\.$/, "");
}

/** The changed files that are on disk: those that match `when_paths`, or else those under the gate's folder. */
function filesFor(gate: Gate, live: LiveChange): string[] {
  const cwd = gateFolder(gate);
  const wanted = gate.when_paths ? matchAny(gate.when_paths) : (path: string) => !cwd || path.startsWith(`${cwd}/`);
  return changesIn(live, gate.scope).map(({ path }) => path).filter((path) =>
    wanted(path) && isRegularFile(live.paths.get(path)!.disk)
  );
}

function asArgument(path: string, cwd: string): string {
  const relative = cwd ? pathInside(cwd, path) ?? "../".repeat(cwd.split("/").length) + path : path;
  // Tools read these as an option, a file of arguments, or a negated pattern.
  return /^[-+@!#:]/.test(relative) ? `./${relative}` : relative;
}

function sizeOf(word: string): number {
  // With room for its terminator, its pointer, and the quotes that a wrapper may add.
  return new TextEncoder().encode(word).length + 11;
}

function inBatches(names: readonly string[], room: number): string[][] {
  const batches: string[][] = [];
  let used = Infinity;
  for (const name of names) {
    const size = sizeOf(name);
    if (used + size > room) {
      batches.push([]);
      used = 0;
    }
    batches.at(-1)!.push(name);
    used += size;
  }
  return batches;
}

/** True for `git diff …`, which reads git's own stages rather than just the files. */
export function isGitDiff({ argv }: Gate): boolean {
  return argv[0] === "git" && /^diff(-index|-files)?$/.test(argv.find((word, at) => at > 0 && word[0] !== "-") ?? "");
}

/** A hook's git variables would send a gate's own git commands to the wrong index. Only `git diff` needs them. */
export function gateEnvironment(gate: Gate, { programEnv, location }: Repository): Environment {
  const env = Object.entries(gate.env).map((
    [name, value],
  ) => [name, value.replace(VARIABLE, (_, inner, fallback = "") => programEnv[inner] || fallback)]);
  return { ...programEnv, ...isGitDiff(gate) ? location : {}, ...Object.fromEntries(env) };
}
