// The commands that a project already runs, and the scripts, targets and hooks that hold them.

export type TaskRunner = "npm" | "make" | "just" | "hook";

/** The root-relative files that a hook hands to its command. */
export interface FileFilter {
  includes(path: string): boolean;
  excludes(path: string): boolean;
}

/** A script, a target, a recipe or a hook. */
export interface Task {
  runner: TaskRunner;
  /** Root-relative. */
  file: string;
  name: string;
  /** Where its lines run. */
  folder: string;
  /** Each runs in a shell of its own. */
  lines: string[];
  /** The tasks of the same file that run along with it. */
  needs: string[];
  filter?: FileFilter;
}

/** One call of one program. */
export interface ProjectCommand {
  /** The task in which it is written. */
  task: Task;
  /** The name of the task that leads to it, which may be its own. */
  entry: string;
  folder: string;
  /** The variables that are set in front of it. */
  env: Record<string, string>;
  /** What starts the program, such as `uv run` or `python -m`. */
  launcher: string[];
  /** The program's bare name, then its arguments. */
  words: string[];
}

/** Stands in a word for a value that only running something would give. */
export const UNKNOWN = "\u2026";

const CHECK_NAME = /lint|check|test|type|fmt|format|vet|verify|validate|style|clippy|^(ci|qa)$/i;

export function isNamedAsCheck(name: string): boolean {
  return CHECK_NAME.test(name);
}

/** As in "Makefile: lint". */
export function sourceOf({ task }: ProjectCommand): string {
  return `${task.file}: ${task.name}`;
}
