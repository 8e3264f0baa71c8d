// The questions that stack detection asks about a repository's files and the tools that are installed.

import { CORE_SCHEMA, load as parseYaml, mergeTag } from "js-yaml";
import { parse as parseJson, type ParseError } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import * as v from "valibot";
import { inspectPath } from "../../disk.ts";
import { reasonOf } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { type Environment, findProgram } from "../../process/find_program.ts";
import { describeIssue } from "../../store/files.ts";
import { isJsonObject, type JsonObject } from "../jsonc.ts";

/** Folders whose manifests are not the project's own packages. */
const NOT_OURS =
  /(^|\/)(node_modules|vendor|third_party|fixtures?|__fixtures__|testdata|_?examples?|templates?|\.[^/]+)\//;

/** Configs share their parts with `<<`. */
const YAML_SCHEMA = CORE_SCHEMA.withTags(mergeTag);

/** A repository's files, as stack detection looks at them. Folders are root-relative, and the root is "". */
export class Project {
  readonly #files: ReadonlySet<string>;
  readonly #folders: ReadonlySet<string>;
  /** Each package asks for the same names. */
  readonly #byName = new Map<string, readonly string[]>();
  readonly ownFiles: readonly string[];
  /** The files that could not be parsed, each with its first fault. Detection goes on without them. */
  readonly unparsed = new Map<string, string>();

  constructor(readonly root: string, readonly files: readonly string[], readonly env: Environment) {
    this.#files = new Set(files);
    this.#folders = new Set([...new Set(files.map(folderOf))].flatMap(ancestry));
    this.ownFiles = files.filter((path) => !NOT_OURS.test(path));
  }

  filesNamed(name: RegExp): readonly string[] {
    const files = this.#byName.get(String(name)) ??
      this.ownFiles.filter((path) => name.test(path.slice(path.lastIndexOf("/") + 1))).sort();
    this.#byName.set(String(name), files);
    return files;
  }

  /** The folders that hold a file whose name matches. */
  foldersWith(name: RegExp): string[] {
    return [...new Set(this.filesNamed(name).map(folderOf))].sort();
  }

  /** True for one of the project's files, and for a folder that holds some. */
  holds(path: string): boolean {
    return this.#files.has(path) || this.#folders.has(path.replace(/^\.\/?$|\/$/, ""));
  }

  has(folder: string, name: string): boolean {
    return this.#files.has(inFolder(folder, name));
  }

  hasBelow(folder: string, pattern: RegExp): boolean {
    return this.ownFiles.some((path) => path.startsWith(inFolder(folder, "")) && pattern.test(path));
  }

  /** With Unix line ends and no byte-order mark. Empty when the file is absent or unreadable. */
  text(folder: string, name: string): string {
    const path = inFolder(folder, name);
    try {
      // A link may lead to a pipe or a device, which would never end.
      if (!Deno.statSync(`${this.root}/${path}`).isFile) throw new Error("it is not a regular file");
      return new TextDecoder().decode(Deno.readFileSync(`${this.root}/${path}`)).replaceAll("\r\n", "\n");
    } catch (error) {
      if (this.#files.has(path) && !(error instanceof Deno.errors.NotFound)) this.noteUnparsed(path, reasonOf(error));
      return "";
    }
  }

  firstLine(path: string): string {
    const info = inspectPath(`${this.root}/${path}`);
    return info?.isFile && info.size <= MIB ? this.text("", path).replace(/\n[^]*/, "") : "";
  }

  /** As much of the file as can be read. */
  json(folder: string, name: string): JsonObject {
    const text = this.text(folder, name);
    const faults: ParseError[] = [];
    const value = parseJson(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
    const line = faults[0] && text.slice(0, faults[0].offset).split("\n").length;
    if (line) this.noteUnparsed(inFolder(folder, name), `line ${line} is not valid JSON`);
    return isJsonObject(value) ? value : {};
  }

  toml(folder: string, name: string): JsonObject {
    return this.#parsed(inFolder(folder, name), parseToml) ?? {};
  }

  /** Undefined when the file is absent or empty, or cannot be parsed. */
  yaml<S extends v.GenericSchema>(path: string, schema: S): v.InferOutput<S> | undefined {
    return this.#parsed(path, (text) => {
      const parsed = v.safeParse(schema, parseYaml(text, { schema: YAML_SCHEMA }), { abortEarly: true });
      if (!parsed.success) throw new Error(describeIssue(parsed.issues[0]));
      return parsed.output;
    });
  }

  #parsed<T>(path: string, parse: (text: string) => T): T | undefined {
    const text = this.text("", path);
    if (!/^\s*[^#\s]/m.test(text)) return undefined;
    try {
      return parse(text);
    } catch (error) {
      this.noteUnparsed(path, reasonOf(error).replace(/\n[^]*/, ""));
    }
  }

  noteUnparsed(path: string, problem: string): void {
    if (!this.unparsed.has(path)) this.unparsed.set(path, problem);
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
    return ancestry(folder).flatMap((_, depth) => binFolders.map((bin) => `${"../".repeat(depth)}${bin}/${program}`))
      .find((path) => findProgram(path, { cwd: `${this.root}/${folder}`, env: this.env }));
  }
}

export function inFolder(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** The folder, then each one above it, ending with the root. */
export function ancestry(folder: string): string[] {
  return folder ? [folder, ...ancestry(folderOf(folder))] : [""];
}

export function isBelow(path: string, folder: string): boolean {
  return path !== folder && path.startsWith(inFolder(folder, ""));
}
