// Reads the targets of each Makefile as tasks. Plain variables are filled in; what make would compute stays unknown.

import { folderOf, type Project } from "../project.ts";
import { type Task, UNKNOWN } from "./task.ts";

const ASSIGNMENT = /^\s*(?:(?:export|override)\s+)?([\w.-]+)\s*([?+!]|:{1,3})?=\s*(.*)$/;
const RULE = /^([^\s:=#][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?/;
const INNERMOST_REFERENCE = /\$\(([^()]*)\)|\$\{([^{}]*)\}/g;
/** Variables may refer to each other in a cycle, and grow with each turn. */
const MOST_EXPANSIONS = 8;
const LONGEST_LINE = 20_000;
/** Holds the place of `$$`, which is the shell's dollar and not make's. */
const SHELL_DOLLAR = "\0";

export function makeTasks(project: Project): Task[] {
  return project.filesNamed(/^(GNUmakefile|[Mm]akefile)$/).flatMap((file) => targetsIn(project.text("", file), file));
}

export function targetsIn(text: string, file: string): Task[] {
  const variables = new Map([["MAKE", "make"], ["CURDIR", "."], ["PWD", "."]]);
  const tasks: Task[] = [];
  let current: Task[] = [];
  for (const line of text.replace(/\\\n\s*/g, " ").replace(/^define\b[^]*?^endef\b/gm, "").split("\n")) {
    if (line.startsWith("\t") && current.length > 0) {
      for (const task of current) task.lines.push(line);
      continue;
    }
    const [, name, operator, value = ""] = ASSIGNMENT.exec(line.replace(/\s*#.*/, "")) ?? [];
    if (name) {
      if (operator === "+") variables.set(name, `${variables.get(name) ?? ""} ${value}`);
      else if (operator !== "?" || !variables.has(name)) variables.set(name, operator === "!" ? UNKNOWN : value);
      current = [];
      continue;
    }
    const [, targets, needs = "", recipe] = RULE.exec(line) ?? [];
    if (targets === undefined) continue;
    current = wordsIn(targets).filter((target) => !/^\.|[%$]/.test(target)).map((target) => {
      const lines = recipe ? [recipe] : [];
      return { runner: "make", file, name: target, folder: folderOf(file), lines, needs: wordsIn(needs) };
    });
    tasks.push(...current);
  }
  const asShell = (line: string) => expand(line, variables).replace(/^[\s@+-]+/, "");
  return tasks.map((task) => ({ ...task, lines: task.lines.map(asShell) }));
}

function wordsIn(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

function expand(line: string, variables: ReadonlyMap<string, string>): string {
  let text = line;
  for (let turn = 0; turn < MOST_EXPANSIONS && text.length < LONGEST_LINE; turn++) {
    text = text.replaceAll("$$", SHELL_DOLLAR).replace(INNERMOST_REFERENCE, (_, inParentheses, inBraces) => {
      const name = inParentheses ?? inBraces;
      // A variable with no value here, such as ARGS, is one that a caller may give.
      return /^[\w.-]+$/.test(name) ? variables.get(name) ?? "" : UNKNOWN;
    });
  }
  return text.replace(/\$[@<^*?]/g, UNKNOWN).replaceAll(SHELL_DOLLAR, "$");
}
