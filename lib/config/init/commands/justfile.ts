// Reads the recipes of each justfile as tasks. Plain variables and parameters' defaults are filled in.

import { folderOf, type Project } from "../project.ts";
import { type Task, UNKNOWN } from "./task.ts";

const ASSIGNMENT = /^(?:export\s+)?([\w-]+)\s*:=\s*(.*)$/gm;
const STRING = /^(?:"([^"]*)"|'([^']*)')\s*(#.*)?$/;
const HEADER = /^@?([\w-]+)((?:"[^"]*"|'[^']*'|[^:"'])*):(?!=)([^#]*)/;
const PARAMETER = /([*+]?)\$?([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?/g;

export function justTasks(project: Project): Task[] {
  return project.filesNamed(/^\.?justfile$/i).flatMap((file) => recipesIn(project.text("", file), file));
}

export function recipesIn(text: string, file: string): Task[] {
  const variables = [...text.matchAll(ASSIGNMENT)].map(([, name = "", value = ""]) => [name, valueOf(value)] as const);
  const tasks: Task[] = [];
  let current: Task | undefined;
  let values = new Map(variables);
  for (const line of text.replace(/\\\n\s*/g, " ").split("\n")) {
    if (/^(\s|$)/.test(line)) {
      const filled = line.replace(/\{\{\s*(.*?)\s*\}\}/g, (_, name) => values.get(name) ?? UNKNOWN);
      current?.lines.push(filled.replace(/^[\s@-]+/, ""));
      continue;
    }
    const [, name, parameters = "", needs = ""] = HEADER.exec(line) ?? [];
    current = undefined;
    if (!name) continue;
    current = { runner: "just", file, name, folder: folderOf(file), lines: [], needs: needs.match(/[\w-]+/g) ?? [] };
    tasks.push(current);
    values = new Map(variables);
    for (const [, repeat, parameter = "", fallback] of parameters.matchAll(PARAMETER)) {
      if (fallback) values.set(parameter, valueOf(fallback));
      else values.set(parameter, repeat === "*" ? "" : UNKNOWN);
    }
  }
  return tasks;
}

function valueOf(expression: string): string {
  const [, inDoubleQuotes, inSingleQuotes] = STRING.exec(expression) ?? [];
  return inDoubleQuotes ?? inSingleQuotes ?? UNKNOWN;
}
