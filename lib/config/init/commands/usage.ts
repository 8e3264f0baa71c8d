// Works out how a project runs one tool in one package: which of its commands to follow, and on which paths.

import { extname, join, relative } from "pathe";
import { pathInside } from "../../../disk.ts";
import { expandBraces, matchAny } from "../../glob.ts";
import { ancestry, inFolder, type Project } from "../project.ts";
import { isNamedAsCheck, type ProjectCommand } from "./task.ts";
import { narrows, readToolCall, type ToolCall } from "./tool_syntax.ts";

export type ToolCommand = ProjectCommand & ToolCall;

export interface Usage extends Pick<ToolCommand, "start" | "flags" | "env" | "launcher"> {
  /** Files, folders and globs, from the package's folder. None means all. */
  paths: string[];
  /** The commands that it stands for, with the best first. */
  commands: ToolCommand[];
}

export interface UsageQuery {
  folder: string;
  /** All the folders that hold a package of this stack. */
  packageFolders: readonly string[];
  /** Matches the files that the tool reads. A hook's patterns are turned into paths by these. */
  reads?: RegExp;
  accepts?(command: ToolCommand): boolean;
}

/** The tasks that run the whole of a project's everyday tests. Another one may need a server, or run only a few. */
export function runsAllTests({ entry }: ProjectCommand): boolean {
  return /^(tests?|check)$/.test(entry);
}

/** How many warnings the flags allow, if they set a limit. */
export function warningLimit(flags: readonly string[]): number | undefined {
  const text = flags.join(" ");
  if (/--(error-on-warnings|deny-warnings)|(-D|--deny)[ =]?warnings/.test(text)) return 0;
  const [, limit] = /--max-warnings[ =](\d+)/.exec(text) ?? [];
  return limit === undefined ? undefined : Number(limit);
}

export function isGlob(word: string): boolean {
  return /[*?]/.test(word);
}

/** The project's commands that call a tool for which there is a gate. */
export class ToolCommands {
  readonly all: readonly ToolCommand[];

  constructor(private readonly project: Project, commands: readonly ProjectCommand[]) {
    this.all = commands.flatMap((command) => {
      const isPath = (word: string) => this.#namesFiles(command.folder, word);
      const call = readToolCall(command.words, isPath);
      if (!call) return [];
      const paths = call.paths.flatMap((word) => isGlob(word) ? word : expandBraces(word) ?? []).filter(isPath);
      // The config's globs have no classes or groups, so such a command counts as checking everything.
      const hasOtherGlobs = paths.some((word) => isGlob(word) && /[[(]/.test(word));
      return { ...command, ...call, paths: hasOtherGlobs ? [] : paths };
    });
  }

  /** Undefined when the project has no command for the tool there. */
  usage(tool: string, query: UsageQuery): Usage | undefined {
    const candidates = this.all
      .filter((command) => command.tool === tool && (query.accepts?.(command) ?? true))
      .flatMap((command) => this.#seenFromPackage(command, query) ?? [])
      .sort((a, b) => rankOf(a.command) - rankOf(b.command));
    const [best] = candidates;
    if (!best) return undefined;
    const kindOf = ({ flags, command }: typeof best) => String([command.start, flags, isHook(command), command.writes]);
    const alike = candidates.filter((candidate) => kindOf(candidate) === kindOf(best));
    const checksAll = alike.some(({ paths }) => paths.length === 0);
    const { start, env, launcher } = best.command;
    return {
      start,
      env,
      launcher,
      flags: best.flags,
      paths: checksAll ? [] : [...new Set(alike.flatMap(({ paths }) => paths))],
      commands: alike.map(({ command }) => command),
    };
  }

  #namesFiles(folder: string, word: string): boolean {
    if (isGlob(word)) return /[[(]/.test(word) || this.project.files.some(matchAny([join(folder, word)]));
    // Go writes `./...` for all the packages below a folder.
    return (expandBraces(word) ?? []).some((path) => this.project.holds(join(folder, path.replace(/\.{3}$/, ""))));
  }

  /** A command in a folder above, such as a root Makefile's, counts unless that folder is a package itself. */
  #seenFromPackage(command: ToolCommand, query: UsageQuery) {
    const { folder, packageFolders } = query;
    const nearestPackage = ancestry(folder).slice(1).find((above) => packageFolders.includes(above));
    const between = ancestry(folder).filter((above) =>
      nearestPackage === undefined || above.length > nearestPackage.length
    );
    if (!between.includes(command.folder)) return undefined;
    const picked = command.paths.length > 0
      ? command.paths.map((path) => join(command.folder, path))
      : this.#pickedByHook(command, query);
    const fromPackage = (path: string) => relative(`/${folder}`, `/${path}`) || ".";
    const isInside = (path: string) => folder === command.folder || pathInside(`/${folder}`, `/${path}`) !== undefined;
    const holdsPackage = (path: string) => !isInside(path) && ancestry(folder).includes(path.replace(/^\.$|\/$/, ""));
    const paths = picked?.filter(isInside).map(fromPackage) ?? [];
    if (!picked || (paths.length === 0 && picked.length > 0 && !picked.some(holdsPackage))) return undefined;
    const moveValue = (word: string) =>
      word.replace(/(?<=^|=)[^-=][^=]*$/, (value) => {
        const path = join(command.folder, value);
        return folder !== command.folder && this.project.holds(path) ? fromPackage(path) : value;
      });
    return { command, flags: command.flags.map(moveValue), paths };
  }

  /** Root-relative. Undefined when the hook picks none of the package's files. */
  #pickedByHook({ task: { filter } }: ToolCommand, { folder, reads }: UsageQuery) {
    if (!filter || !reads) return [];
    const isPicked = (path: string) => filter.includes(path) && !filter.excludes(path);
    const readable = this.project.files.filter((path) => path.startsWith(inFolder(folder, "")) && reads.test(path));
    // A pattern that picks by extension says nothing about folders.
    const extensions = new Set(readable.filter(isPicked).map((path) => extname(path)));
    const files = readable.filter((path) => extensions.has(extname(path)));
    if (files.length === 0) return undefined;
    const paths = topmostPaths(files, isPicked);
    return paths.includes(".") ? [] : paths;
  }
}

function isHook({ task }: ProjectCommand): boolean {
  return task.runner === "hook";
}

/** Lower is better: a command with all rules, then one that only checks, then the strictest, then one whose task is named as a check. */
function rankOf(command: ToolCommand): number {
  const drawbacks = [
    narrows(command.flags),
    command.writes,
    warningLimit(command.flags) !== 0 && !command.flags.includes("--strict"),
    isHook(command),
    !isNamedAsCheck(command.entry),
  ];
  return drawbacks.reduce((rank, drawback) => rank * 2 + Number(drawback), 0);
}

/** The fewest folders and files that hold just the files that match, and would hold a new file that matches. */
function topmostPaths(files: readonly string[], matches: (path: string) => boolean): string[] {
  const foldersAbove = (path: string) => ancestry(path).slice(1).reverse();
  const mixed = new Set(files.filter((path) => !matches(path)).flatMap(foldersAbove));
  const paths = files.filter(matches).map((path) => {
    const isWhole = (folder: string) => !mixed.has(folder) && matches(inFolder(folder, `new${extname(path)}`));
    return (foldersAbove(path).find(isWhole) ?? path) || ".";
  });
  return [...new Set(paths)];
}
