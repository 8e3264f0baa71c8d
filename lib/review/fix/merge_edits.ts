// Works out what the worktree's files become when edits from a checkout are merged with what the user has typed since.
// It writes only into a scratch folder.

import { dirname } from "pathe";
import { inspectPath } from "../../disk.ts";
import { readAttributes } from "../../git/attributes.ts";
import { borrowing } from "../../git/object_store.ts";
import { type IndexEntry, ScratchIndex } from "../../git/scratch_index.ts";
import { type Change, MODE } from "../../git/version.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { ABSENT, fileOf, rawDigest } from "./raw_file.ts";

export interface FileWrite {
  path: string;
  /** From `rawDigest`: the file as it was read, and as it is to be. */
  before: string;
  after: string;
  /** A file that holds the new bytes. */
  copy: string;
}

export interface Merge {
  writes: FileWrite[];
  conflicts: string[];
}

/** The three files of one merge. Any of them may be absent. */
interface Sides {
  /** As the producer found it, and as it left it. */
  found: string;
  left: string;
  inWorktree: string;
  /** Git stores this file with LF whatever it had before, so the line ends of `left` are not the producer's choice. */
  isNormalized: boolean;
}

/** `scratch` is an empty folder, which must last until the writes are made. */
export async function mergeEdits(workspace: Workspace, edits: readonly Change[], scratch: string): Promise<Merge> {
  const { root } = workspace.repository;
  await checkOut(workspace, edits.flatMap(({ path, from }) => from ? [[path, from] as const] : []), `${scratch}/found`);
  await checkOut(workspace, edits.flatMap(({ path, to }) => to ? [[path, to] as const] : []), `${scratch}/left`);
  const deleted = new Set(edits.filter(({ to }) => !to).map(({ path }) => path));
  const attributes = await readAttributes(workspace.repository, edits.map(({ path }) => path), ["text", "eol"]);
  const merge: Merge = { writes: [], conflicts: [] };
  for (const edit of edits) {
    const { path } = edit;
    const [text, eol] = attributes.get(path) ?? [];
    const sides = {
      found: `${scratch}/found/${path}`,
      left: `${scratch}/left/${path}`,
      inWorktree: `${root}/${path}`,
      isNormalized: text === "set" || (text === "unspecified" && eol !== "unspecified"),
    };
    const before = await rawDigest(sides.inWorktree);
    const after = isBlocked(root, path, deleted) ? undefined : await mergeFile(workspace, edit, sides, before);
    if (after === undefined) merge.conflicts.push(path);
    else if (after !== before) merge.writes.push({ path, before, after, copy: sides.left });
  }
  return merge;
}

/** Writes the versions as the user's own git would, so that they are comparable with the files in the worktree. */
async function checkOut({ repository, objects }: Workspace, entries: IndexEntry[], folder: string): Promise<void> {
  if (entries.length === 0) return;
  const index = new ScratchIndex(`${folder}.index`, repository.git, borrowing(objects.objectsDir));
  await index.put(entries);
  await index.checkOutInto(folder);
}

/** True when a file or a link that stays stands where the path needs a folder. */
function isBlocked(root: string, path: string, deleted: ReadonlySet<string>): boolean {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    const info = inspectPath(`${root}/${folder}`);
    if (info && !info.isDirectory && !(info.isFile && deleted.has(folder))) return true;
  }
  return false;
}

/** Leaves the merged file at `sides.left`, and returns its digest. Undefined means a conflict. */
async function mergeFile(
  { objects }: Workspace,
  { from, to }: Change,
  sides: Sides,
  present: string,
): Promise<string | undefined> {
  const presentFile = fileOf(present);
  if (presentFile && from) matchLineEnds(sides);
  const found = from ? await rawDigest(sides.found) : ABSENT;
  const left = to ? await rawDigest(sides.left) : ABSENT;
  const isUntouched = haveSameContent(present, found);
  if (!presentFile || !fileOf(left)) return isUntouched || haveSameContent(present, left) ? left : undefined;

  if (!isUntouched && !haveSameContent(present, left)) {
    if (!fileOf(found)) return undefined;
    const { code } = await objects.reader.attempt(["merge-file", "--quiet", sides.left, sides.found, sides.inWorktree]);
    if (code !== 0) return undefined;
  }
  let { mode } = presentFile;
  if (from?.mode !== to?.mode) mode = to?.mode === MODE.executable ? mode | (mode & 0o444) >> 2 : mode & ~0o111;
  if (Deno.build.os !== "windows") Deno.chmodSync(sides.left, mode);
  return await rawDigest(sides.left);
}

/** A file's permissions do not count. */
function haveSameContent(a: string, b: string): boolean {
  return (fileOf(a)?.hash ?? a) === (fileOf(b)?.hash ?? b);
}

/** Where git converts line ends, an editor may have saved the other kind than git would write. The file keeps those. */
function matchLineEnds({ found, left, inWorktree, isNormalized }: Sides): void {
  if (!inspectPath(found)?.isFile) return;
  const wanted = lineEndOf(Deno.readFileSync(inWorktree));
  const written = lineEndOf(Deno.readFileSync(found));
  if (!wanted || !written) return;
  const toConvert: string[] = [];
  if (wanted !== written) toConvert.push(found, left);
  else if (isNormalized) toConvert.push(left);
  for (const path of toConvert.filter((path) => inspectPath(path)?.isFile)) {
    const bytes = Deno.readFileSync(path);
    if (bytes.includes(0)) continue;
    const converted: number[] = [];
    for (const [at, byte] of bytes.entries()) {
      if (byte === CR && bytes[at + 1] === LF) continue;
      if (byte === LF && wanted === "crlf") converted.push(CR);
      converted.push(byte);
    }
    Deno.writeFileSync(path, Uint8Array.from(converted));
  }
}

const CR = 0x0d;
const LF = 0x0a;

/** That of the first line. Undefined for a single line, and for a binary file. */
function lineEndOf(bytes: Uint8Array): "lf" | "crlf" | undefined {
  const end = bytes.indexOf(LF);
  if (end < 0 || bytes.includes(0)) return undefined;
  return bytes[end - 1] === CR ? "crlf" : "lf";
}
