import { matchAny } from "../../config/glob.ts";
import { isRuleSource, matchingLines, TOO_SLOW } from "../../config/pattern.ts";
import type { BuiltinName, Gate } from "../../config/schema.ts";
import { readAttributes } from "../../git/attributes.ts";
import { diffLines, type FileDiff, type LineVisitor } from "../../git/line_diff.ts";
import { type Change, isRegularFile } from "../../git/version.ts";
import { changesIn } from "../../snapshot/live_change.ts";
import { someOf } from "../../wording.ts";
import type { GateContext } from "../context.ts";
import type { Parsed, Reported } from "../parsers/parser.ts";
import { conflictMarkers, type LineCheck, secrets, untrackedWhitespace, whitespace } from "./line_checks.ts";
import { checkPolicy } from "./policy.ts";

export interface BuiltinRun extends Parsed {
  /** What it could not look at. */
  warnings: string[];
}

const LINE_CHECKS: Readonly<Record<Exclude<BuiltinName, "policy" | "pattern">, LineCheck>> = {
  "conflict-markers": conflictMarkers,
  whitespace,
  secrets,
  "untracked-whitespace": untrackedWhitespace,
};

export async function runBuiltin(name: BuiltinName, gate: Gate, context: GateContext): Promise<BuiltinRun> {
  if (name === "policy") return { found: checkPolicy(gate, context), warnings: [] };
  if (name === "untracked-whitespace" && gate.scope !== "untracked") {
    return { found: [], warnings: [], broken: 'it needs "scope": "untracked"' };
  }
  const matches = matchAny(gate.when_paths ?? ["**"]);
  if (name === "pattern") return await checkPattern(gate, context, (path) => matches(path) && !isRuleSource(path));
  const run = await checkLines(LINE_CHECKS[name], { gate, context, matches });
  if (name === "conflict-markers") {
    const unmerged = context.live.content.filter((item) => item.unmerged && matches(item.path));
    const message = "Still in conflict; resolve it, then run git add";
    run.found.push(
      ...unmerged.map(({ path }): Reported => ({ severity: "error", rule: "unmerged", file: path, message })),
    );
  }
  if (name === "whitespace") {
    const paths = [...new Set(run.found.map(({ file }) => file!))];
    const attributes = await readAttributes(context.workspace.repository, paths, ["whitespace"]);
    run.found = run.found.filter(({ file, rule }) => !isExempt(attributes.get(file!)![0]!, rule!));
  }
  return run;
}

const ATTRIBUTE_SWITCHES: Readonly<Record<string, string[]>> = {
  "trailing-whitespace": ["-trailing-space", "-blank-at-eol"],
  "space-before-tab": ["-space-before-tab"],
  "blank-line-at-end": ["-trailing-space", "-blank-at-eof"],
};

function isExempt(attribute: string, rule: string): boolean {
  return attribute === "unset" || attribute.split(",").some((setting) => ATTRIBUTE_SWITCHES[rule]!.includes(setting));
}

/** The lines are gathered first, so that all the matching happens under one deadline. */
async function checkPattern(gate: Gate, context: GateContext, matches: (path: string) => boolean): Promise<BuiltinRun> {
  const [, pattern = "", message = `This line matches ${pattern}`] = gate.argv;
  const lines = new Set<string>();
  const gathered = await checkLines(({ text }, path) => void (matches(path) && lines.add(text)), {
    gate,
    context,
    matches,
  });
  const offending = matchingLines(pattern, lines);
  if (!offending) return { ...gathered, broken: TOO_SLOW };
  if (offending.size === 0) return gathered;
  return await checkLines(({ text }) => offending.has(text) ? { rule: "pattern", message } : undefined, {
    gate,
    context,
    matches,
  });
}

async function checkLines(
  check: LineCheck,
  { gate, context, matches }: { gate: Gate; context: GateContext; matches(path: string): boolean },
): Promise<BuiltinRun> {
  const { live, workspace } = context;
  const changes = changesIn(live, gate.scope);
  // A commit takes the staged version, so a fix on disk alone is no fix.
  const staged = gate.scope === "all"
    ? live.content.filter((item) => item.staged).map((item) => ({ ...item, to: item.staged! }))
    : [];
  const found: Reported[] = [];
  const onDisk = new Set<string>();
  const scan = async (group: readonly Change[], isStaged: boolean): Promise<FileDiff[]> => {
    const visit: LineVisitor = ({ path, to }, line) => {
      const problem = isRegularFile(to) && check(line, path);
      if (!problem || !matches(path)) return;
      const identity = `${path}\0${line.text}`;
      if (!isStaged) onDisk.add(identity);
      else if (onDisk.has(identity)) return;
      const message = isStaged
        ? `${problem.message} (in the staged version only; git add stages your fix)`
        : problem.message;
      found.push({ severity: "error", file: path, line: line.number, rule: problem.rule, message, fatal: isStaged });
    };
    const [files] = await diffLines(workspace.objects, [group], { visit });
    return files!.filter(({ path }) => matches(path));
  };
  const files = [...await scan(changes, false), ...await scan(staged, true)];

  const unreadable = files.filter(({ path }) => live.paths.get(path)?.unreadable).map(({ path }) => path);
  const warnings = files.flatMap(({ path, to, notCompared }) => {
    if (unreadable.includes(path)) return [];
    return notCompared || to?.fingerprint
      ? [`${path} was not checked: ${notCompared ?? "it is a repository of its own"}`]
      : [];
  });
  return { found, warnings, broken: unreadable.length ? `it cannot read ${someOf(unreadable)}` : undefined };
}
