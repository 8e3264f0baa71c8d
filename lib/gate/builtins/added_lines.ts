// Puts every line that a change adds to one of the checks in line_checks.ts.

import { diffLines, type FileDiff, type LineVisitor } from "../../git/line_diff.ts";
import { type Change, isRegularFile, isUnreadable } from "../../git/version.ts";
import { changesIn, type LiveChange } from "../../snapshot/live_change.ts";
import { someOf } from "../../wording.ts";
import type { Reported } from "../parsers/parser.ts";
import type { LineCheck } from "./line_checks.ts";
import type { BuiltinInput, BuiltinRun } from "./run_builtin.ts";

export interface LineProblem extends Reported {
  file: string;
  rule: string;
}

export async function checkAddedLines(
  check: LineCheck,
  { gate, context: { live, workspace }, matches }: BuiltinInput,
): Promise<Omit<BuiltinRun, "found"> & { found: LineProblem[] }> {
  const found: LineProblem[] = [];
  // A bad line that is in both versions of a file is reported once.
  const inNewestVersion = new Set<string>();
  const scan = async (changes: readonly Change[], { isStaged }: { isStaged: boolean }): Promise<FileDiff[]> => {
    const visit: LineVisitor = ({ path, to }, line) => {
      const problem = isRegularFile(to) && check(line, path);
      if (!problem || !matches(path)) return;
      const identity = `${path}\0${line.text}`;
      if (isStaged && inNewestVersion.has(identity)) return;
      let { message } = problem;
      if (isStaged) message += " (in the staged version only; git add stages your fix)";
      else inNewestVersion.add(identity);
      found.push({ severity: "error", file: path, line: line.number, rule: problem.rule, message, fatal: isStaged });
    };
    const [files = []] = await diffLines(workspace.objects, [changes], { visit });
    return files.filter(({ path }) => matches(path));
  };
  const newest = await scan(changesIn(live, gate.scope), { isStaged: false });
  // A commit takes the staged version, so a fix on disk alone is no fix.
  const staged = await scan(gate.scope === "all" ? stagedVersions(live) : [], { isStaged: true });

  const unreadable: string[] = [];
  const warnings: string[] = [];
  for (const { path, to, notCompared } of [...newest, ...staged]) {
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
