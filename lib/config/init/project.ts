// The questions that stack detection asks about a repository's files and the tools that are installed.

import { parse } from "jsonc-parser";
import { inspectPath } from "../../disk.ts";
import { MIB } from "../../limits.ts";
import { type Environment, findProgram, ON_WINDOWS } from "../../process/find_program.ts";
import { isJsonObject, type JsonObject } from "../jsonc.ts";

/** Folders whose manifests are not the project's own packages. */
const NOT_OURS =
  /(^|\/)(node_modules|vendor|third_party|fixtures?|__fixtures__|testdata|examples?|templates?|\.[^/]+)\//;

/** A repository's files, as stack detection looks at them. Folders are root-relative, and the root is "". */
export class Project {
  readonly #files: ReadonlySet<string>;
  readonly ownFiles: readonly string[];

  constructor(readonly root: string, readonly files: readonly string[], readonly env: Environment) {
    this.#files = new Set(files);
    this.ownFiles = files.filter((path) => !NOT_OURS.test(path));
  }

  /** The folders that hold a file whose name matches. */
  foldersWith(name: RegExp): string[] {
    const folders = this.ownFiles.flatMap((path) => {
      const slash = path.lastIndexOf("/");
      return name.test(path.slice(slash + 1)) ? [path.slice(0, Math.max(slash, 0))] : [];
    });
    return [...new Set(folders)].sort();
  }

  has(folder: string, name: string): boolean {
    return this.#files.has(inFolder(folder, name));
  }

  hasBelow(folder: string, pattern: RegExp): boolean {
    return this.ownFiles.some((path) => path.startsWith(inFolder(folder, "")) && pattern.test(path));
  }

  /** Empty when the file is absent or unreadable: detection then simply finds less. */
  text(folder: string, name: string): string {
    try {
      return Deno.readTextFileSync(`${this.root}/${inFolder(folder, name)}`);
    } catch {
      return "";
    }
  }

  firstLine(path: string): string {
    const info = inspectPath(`${this.root}/${path}`);
    return info?.isFile && info.size <= MIB ? this.text("", path).replace(/\n[^]*/, "") : "";
  }

  json(folder: string, name: string): JsonObject {
    const value = parse(this.text(folder, name).replace(/^\uFEFF/, ""));
    return isJsonObject(value) ? value : {};
  }

  onPath(program: string): boolean {
    return findProgram(program, { cwd: this.root, env: this.env }) !== undefined;
  }

  /** The command that runs `program` from the PATH. Undefined when it is not there. */
  fromPath(program: string): string[] | undefined {
    return this.onPath(program) ? [program] : undefined;
  }

  /** Looks for `program` in one of `binFolders`, from `folder` up, and returns its path from `folder`. */
  installed(folder: string, binFolders: readonly string[], program: string): string | undefined {
    const bins = ON_WINDOWS ? binFolders.map((bin) => bin.replace(/\/bin$/, "/Scripts")) : binFolders;
    return ancestry(folder).flatMap((_, depth) => bins.map((bin) => `${"../".repeat(depth)}${bin}/${program}`))
      .find((path) => findProgram(path, { cwd: `${this.root}/${folder}`, env: this.env }));
  }
}

export function inFolder(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The folder, then each one above it, ending with the root. */
export function ancestry(folder: string): string[] {
  return folder ? [folder, ...ancestry(folder.slice(0, Math.max(folder.lastIndexOf("/"), 0)))] : [""];
}
