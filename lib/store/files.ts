// Reads and writes single files: each write is all or nothing, and each read is checked against its format.

import { dirname } from "pathe";
import * as v from "valibot";
import { canonicalJson } from "../digest.ts";
import { inspectPath, isFile, realPath } from "../disk.ts";
import { Failure, type FailureKind, reasonOf } from "../failure.ts";
import { LIMITS, MIB } from "../limits.ts";

export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;

export function writeAtomically(path: string, text: string | Uint8Array, mode = 0o600): void {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  replaceWith(path, (draft) => Deno.writeFileSync(draft, bytes, { mode }));
}

/** For what cannot be rebuilt: once this returns, the content also survives a power cut. */
export function writeDurably(path: string, text: string | Uint8Array, mode = 0o600): void {
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  replaceWith(path, (draft) => {
    Deno.writeFileSync(draft, bytes, { mode });
    syncToDisk(draft);
  });
  syncToDisk(dirname(path));
}

/** Waits until a file's bytes, or a folder's names, are on the disk. */
export function syncToDisk(path: string): void {
  // Windows cannot open a folder, and flushes a file only through a handle that may write, which a
  // read-only file does not give.
  const onWindows = Deno.build.os === "windows";
  if (onWindows && !isFile(path)) return;
  if (onWindows && ((inspectPath(path)?.mode ?? 0o200) & 0o200) === 0) return;
  using file = Deno.openSync(path, { read: true, write: onWindows });
  file.syncSync();
}

/** Replaces `path` in one step, so that a kill or a full disk leaves the old content or the new. */
export function replaceWith(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${Deno.pid}.tmp`;
  try {
    write(draft);
    Deno.renameSync(draft, path);
  } catch (error) {
    if (inspectPath(draft)) Deno.removeSync(draft);
    throw new Failure(
      "broken",
      `Cannot write ${path}: ${reasonOf(error)}`,
      "Free some space or fix the folder's permissions",
    );
  }
}

/** For an edit of what was read from `path`: it keeps the byte-order mark too. */
export function editUsersFile(path: string, text: string, newMode?: number): void {
  const isMarked = isFile(path) && Deno.readTextFileSync(path).startsWith("\ufeff");
  replaceUsersFile(path, isMarked ? `\ufeff${text}` : text, newMode);
}

/** Keeps the file's permissions, and writes through a link, as dotfile managers need. */
export function replaceUsersFile(path: string, text: string, newMode = 0o644): void {
  const real = realPath(path) ?? path;
  const info = inspectPath(real);
  // The rename would put a file in the place of a device, a pipe or a broken link.
  if (info && !info.isFile) throw new Failure("usage", `${path} is not a regular file`, "Name an ordinary file");
  const mode = (info?.mode ?? newMode) & 0o777;
  Deno.mkdirSync(dirname(real), { recursive: true });
  writeAtomically(real, text, mode);
  if (Deno.build.os !== "windows") Deno.chmodSync(real, mode);
}

export function formatJson(value: unknown): string {
  return `${canonicalJson(value, 2)}\n`;
}

export interface ReadOptions {
  /** What the file is, as in "run record". */
  what: string;
  hint: string;
  kind?: FailureKind;
  maxBytes?: number;
}

/** Reads a UTF-8 file, with or without a byte-order mark. */
export function readText(
  path: string,
  { what, hint, kind = "usage", maxBytes = LIMITS.recordBytes }: ReadOptions,
): string {
  let bytes: Uint8Array;
  try {
    if (Deno.statSync(path).size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / MIB} MiB`);
    bytes = Deno.readFileSync(path);
  } catch (error) {
    throw new Failure(kind, `Cannot read the ${what} ${path}: ${reasonOf(error)}`, hint);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(kind, `The ${what} ${path} is not UTF-8 text`, "Save it as UTF-8");
  }
}

/** A file that a later release wrote. It is not damaged, so it must never be set aside or overwritten. */
export class NewerFormat extends Failure {}

/** Reads a JSON file, and checks it against its format. */
export function readRecord<S extends v.GenericSchema>(path: string, schema: S, options: ReadOptions): v.InferOutput<S> {
  const refusal = (problem: string) =>
    new Failure(options.kind ?? "usage", `${path} is not a ${options.what}: ${problem}`, options.hint);
  const text = readText(path, options);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw refusal("it is not valid JSON");
  }
  const parsed = v.safeParse(schema, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  if (v.getDotPath(issue) === "schema" && Number(issue.input) > Number(issue.expected)) {
    const { kind, message } = refusal(`its format version, ${issue.received}, is newer than this release`);
    throw new NewerFormat(kind, message, "Upgrade rereview");
  }
  throw refusal(describeIssue(issue));
}

export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const key = v.getDotPath(issue);
  if (key === null) return issue.message;
  return issue.input === undefined ? `"${key}" is missing` : `"${key}": ${issue.message}`;
}
