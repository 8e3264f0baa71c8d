// Gives a checkout its own copy of the installed dependencies, with every path into the worktree pointed at the
// checkout. With links or hard links, a program would read the live code, and could write into the user's install.

import { dirname, relative, resolve } from "pathe";
import * as v from "valibot";
import { pathInside, realPath, remove } from "../../disk.ts";
import { Failure, reasonOf } from "../../failure.ts";
import { decodeNames, encodeNames } from "../../git/names.ts";
import { LIMITS } from "../../limits.ts";
import { readRecord, writeAtomically } from "../../store/files.ts";
import { entriesOf, fingerprintOf, type InstalledEntry } from "./installs.ts";
import type { Relocation } from "./relocation.ts";

/** For each install, the fingerprints of the original and of the copy, as they were when it was made. */
const CopiesSchema = v.record(v.string(), v.object({ original: v.string(), copy: v.string() }));
type Copies = v.InferOutput<typeof CopiesSchema>;

/** As for git, a file with a zero byte this near its start is not text. */
const TEXT_PROBE_BYTES = 8000;

export interface CopyOptions {
  relocation: Relocation;
  /** Where to note what was copied. */
  notePath: string;
  signal?: AbortSignal;
}

/** A copy is kept until the install changes, or a program changes the copy. */
export async function copyInstalls(installs: readonly string[], options: CopyOptions): Promise<void> {
  const { relocation: { liveRoot, checkoutRoot }, notePath } = options;
  const copies = readCopies(notePath);
  for (const install of installs) {
    const source = realPath(`${liveRoot}/${install}`);
    const target = `${checkoutRoot}/${install}`;
    // The content may lack the folder above it, or have a link there, through which a write could reach any place.
    if (!source || realPath(dirname(target)) !== dirname(target)) continue;
    try {
      const entries = entriesOf(source);
      const original = await fingerprintOf(entries);
      const noted = copies[install];
      if (noted?.original === original && noted.copy === await fingerprintOf(entriesOf(target))) continue;
      remove(target);
      await copyEntries(entries, { source, target }, options);
      copies[install] = { original, copy: await fingerprintOf(entriesOf(target)) };
      writeAtomically(notePath, JSON.stringify(copies));
    } catch (error) {
      const hint = "Free some space, or install the dependencies again";
      throw new Failure("broken", `${install} cannot be copied: ${reasonOf(error)}`, hint);
    }
  }
}

function readCopies(path: string): Copies {
  try {
    return readRecord(path, CopiesSchema, { what: "note", hint: "" });
  } catch {
    return {};
  }
}

interface Folders {
  source: string;
  target: string;
}

async function copyEntries(
  entries: readonly InstalledEntry[],
  folders: Folders,
  { relocation, signal }: CopyOptions,
): Promise<void> {
  for (const { path, info } of entries) {
    const from = folders.source + path;
    const to = folders.target + path;
    signal?.throwIfAborted();
    // Waiting at each folder lets other gates' output and an interruption through.
    if (info.isDirectory) await Deno.mkdir(to);
    else if (info.isSymlink) Deno.symlinkSync(relocatedLink(path, folders, relocation), to);
    else if (info.isFile && info.size > LIMITS.storedFileBytes) Deno.copyFileSync(from, to);
    else if (info.isFile) {
      const mode = (info.mode ?? 0o644) & 0o777;
      Deno.writeFileSync(to, relocatedContent(Deno.readFileSync(from), relocation), { mode, createNew: true });
    }
  }
}

function relocatedLink(path: string, { source, target }: Folders, relocation: Relocation): string {
  const destination = resolve(dirname(source + path), Deno.readLinkSync(source + path));
  const fromCopy = (place: string) => relative(dirname(target + path), place) || ".";
  const inInstall = pathInside(source, destination);
  if (inInstall !== undefined) return fromCopy(`${target}/${inInstall}`);
  const inWorktree = relocation.placeInWorktree(destination);
  if (inWorktree !== undefined) return fromCopy(`${relocation.checkoutRoot}/${inWorktree}`);
  if (pathInside(realPath(destination) ?? destination, relocation.liveRoot) !== undefined) {
    throw new Error(`its link ${path.slice(1)} leads to a folder that holds the worktree`);
  }
  return destination;
}

export function relocatedContent(bytes: Uint8Array, relocation: Relocation): Uint8Array {
  if (bytes.subarray(0, TEXT_PROBE_BYTES).includes(0)) return bytes;
  if (!relocation.isMentionedIn(new TextDecoder().decode(bytes))) return bytes;
  return encodeNames(relocation.text(decodeNames(bytes)));
}
