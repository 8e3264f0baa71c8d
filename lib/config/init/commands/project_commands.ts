// Lists every command that the project's tasks run, and follows one task's call of another.

import { reasonOf } from "../../../failure.ts";
import { posixWord } from "../../../wording.ts";
import { matchAny } from "../../glob.ts";
import type { Project } from "../project.ts";
import { justTasks } from "./justfile.ts";
import { lefthookTasks } from "./lefthook.ts";
import { makeTasks } from "./makefile.ts";
import { scriptTasks } from "./package_json.ts";
import { preCommitTasks } from "./pre_commit.ts";
import { type Call, callsIn } from "./shell_line.ts";
import { isNamedAsCheck, type ProjectCommand, type Task, type TaskRunner } from "./task.ts";

/** Where two sources run a tool differently, the earlier one is followed. */
const READERS = [scriptTasks, makeTasks, justTasks, lefthookTasks, preCommitTasks];

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const OTHER_PACKAGES =
  /^(turbo|lerna|nx)\b|^(npm|pnpm|yarn|bun)\b.*\s(-r|-ws?|-F|-C|--(recursive|workspaces?|filter|prefix|cwd|dir)|workspaces?)(\s|=|$)/;
const MANAGERS_OWN_VERB = /^(install|i|ci|add|audit|dedupe|pack|publish|version|link|outdated)$/;

export function projectCommands(project: Project): ProjectCommand[] {
  const tasks = READERS.flatMap((read) => read(project));
  const byFolder = Map.groupBy(tasks, ({ folder }) => folder);
  return tasks.flatMap((entry) => commandsFrom(entry, { project, byFolder }));
}

/** True for a command that runs the scripts of a workspace's packages. */
export function runsOtherPackages({ words }: Call): boolean {
  return OTHER_PACKAGES.test(words.join(" "));
}

/** The script that a package manager is told to run, and the arguments that it gets. */
export function scriptCalledBy(call: Call): { name: string; args: string[] } | undefined {
  const [program = "", ...rest] = call.words;
  if (!PACKAGE_MANAGER.test(program) || runsOtherPackages(call)) return undefined;
  const at = rest.findIndex((word) => !/^(-.*|run|run-script)$/.test(word));
  const name = rest[at];
  const isOwnVerb = at === 0 && (MANAGERS_OWN_VERB.test(name ?? "") || (program === "bun" && name === "test"));
  if (name === undefined || isOwnVerb) return undefined;
  const args = rest.slice(at + 1);
  // npm keeps the flags in front of the separator for itself.
  if (program === "npm") return { name, args: args.includes("--") ? args.slice(args.indexOf("--") + 1) : [] };
  return { name, args: args[0] === "--" ? args.slice(1) : args };
}

interface Surroundings {
  project: Project;
  byFolder: ReadonlyMap<string, Task[]>;
}

function commandsFrom(entry: Task, { project, byFolder }: Surroundings): ProjectCommand[] {
  const commands: ProjectCommand[] = [];
  const visited = new Set<Task>();
  const followsCalls = entry.runner === "hook" || isNamedAsCheck(entry.name);
  const tasksNamed = (runner: TaskRunner, folder: string, names: readonly string[]) =>
    (byFolder.get(folder) ?? []).filter((task) => task.runner === runner && matchAny(names)(task.name));

  function visit(task: Task, args: readonly string[] = []): void {
    if (visited.has(task) || (task !== entry && !followsCalls)) return;
    visited.add(task);
    for (const needed of tasksNamed(task.runner, task.folder, task.needs)) visit(needed);
    for (const line of task.lines) {
      for (const call of readLine([line, ...args.map(posixWord)].join(" "), task, project)) enter(call, task);
    }
  }

  function enter(call: Call, task: Task): void {
    const [program = "", ...rest] = call.words;
    const runner = runnerOf(program);
    const script = scriptCalledBy(call);
    if (runner) {
      for (const called of tasksNamed(runner, call.folder, rest)) visit(called);
    } else if (script) {
      const [called] = tasksNamed("npm", call.folder, [script.name]);
      if (called) visit(called, script.args);
      // pnpm, Yarn and Bun run an installed program when no script has its name.
      else commands.push({ ...call, task, entry: entry.name, words: [script.name, ...script.args] });
    } else commands.push({ ...call, task, entry: entry.name });
  }

  visit(entry);
  return commands;
}

/** For a program whose arguments are the names of tasks. */
export function runnerOf(program: string): TaskRunner | undefined {
  if (program === "make" || program === "just") return program;
  return /^(run-[sp]|npm-run-all2?)$/.test(program) ? "npm" : undefined;
}

function readLine(line: string, task: Task, project: Project): Call[] {
  try {
    return callsIn(line, task.folder);
  } catch (error) {
    project.noteUnparsed(task.file, `a command of ${task.name}: ${reasonOf(error)}`);
    return [];
  }
}
