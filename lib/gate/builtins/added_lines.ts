// Puts every line that a change adds to the check of a built-in.

import { diffTextLines, type FileDiff, type LineVisitor } from "../../git/line_diff.ts";
import { type Change, isRegularFile, isUnreadable } from "../../git/version.ts";
import { changesIn, type LiveChange } from "../../snapshot/live_change.ts";
import { someOf } from "../../wording.ts";
import type { GateContext } from "../context.ts";
import type { Reported } from "../parsers/parser.ts";
import type { LineCheck } from "./line_checks.ts";
import type { BuiltinInput, BuiltinRun } from "./run_builtin.ts";

const STAGED_ONLY = "(in the staged version only; git add stages your fix)";

export interface LineProblem {
  file: string;
  /** The version of the file that has the line. */
  oid: string;
  line: number;
  text: string;
  rule: string;
  message: string;
}

export interface Sifted {
  problems: LineProblem[];
  warnings: string[];
}

/** Keeps those of one version's problems that hold, given the rest of their files and the project's settings. */
export type Sieve = (problems: readonly LineProblem[], context: GateContext) => Promise<Sifted>;

export async function checkAddedLines(
  check: LineCheck,
  { gate, context, matches }: BuiltinInput,
  sieve?: Sieve,
): Promise<BuiltinRun> {
  const { live, workspace } = context;
  const scan = async (changes: readonly Change[]): Promise<Sifted & { files: FileDiff[] }> => {
    const problems: LineProblem[] = [];
    const visit: LineVisitor = ({ path, to }, line) => {
      const problem = to && isRegularFile(to) && check(line, path);
      if (!problem || !matches(path)) return;
      problems.push({ ...problem, file: path, oid: to.oid, line: line.number, text: line.text });
    };
    const [files = []] = await diffTextLines(workspace.objects, [changes], { visit });
    const sifted = sieve && problems.length > 0 ? await sieve(problems, context) : { problems, warnings: [] };
    return { ...sifted, files: files.filter(({ path }) => matches(path)) };
  };
  const newest = await scan(changesIn(live, gate.scope));
  // A commit takes the staged version, so a fix on disk alone is no fix.
  const staged = await scan(gate.scope === "all" ? stagedVersions(live) : []);

  // A bad line that is in both versions of a file is reported once.
  const inNewest = new Set(newest.problems.map(({ file, text }) => `${file}\0${text}`));
  const onlyStaged = staged.problems.filter(({ file, text }) => !inNewest.has(`${file}\0${text}`));
  const found = [
    ...newest.problems.map(({ file, line, rule, message }): Reported => ({
      severity: "error",
      file,
      line,
      rule,
      message,
    })),
    ...onlyStaged.map(({ file, line, rule, message }): Reported => {
      return { severity: "error", file, line, rule, message: `${message} ${STAGED_ONLY}`, fatal: true };
    }),
  ];

  const unreadable: string[] = [];
  const warnings = [...new Set([...newest.warnings, ...staged.warnings])];
  for (const { path, to, notCompared } of [...newest.files, ...staged.files]) {
    if (isUnreadable(to)) unreadable.push(path);
    else if (notCompared) warnings.push(`${path} was not checked: ${notCompared}`);
    else if (to?.fingerprint) warnings.push(`${path} was not checked: it is a repository of its own`);
  }
  return { found, warnings, broken: unreadable.length > 0 ? `it cannot read ${someOf(unreadable)}` : undefined };
}

/** From the base to the staged version, for each file that has one besides its newest. */
function stagedVersions(live: LiveChange): Change[] {
  const changes: Change[] = [];
  for (const { path, from, staged } of live.content) {
    if (staged) changes.push({ path, from, to: staged });
  }
  return changes;
}
