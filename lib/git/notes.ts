// Reads and writes the git notes in which evidence and verdicts are published. A note is a set of lines, since those are
// what `git notes merge -s cat_sort_uniq` can join. It is named by a hash of its key and belongs to no commit, so it is
// found after a rebase, and without opening any other.

import { sha256Hex } from "../digest.ts";
import { MIB } from "../limits.ts";
import { concatBytes } from "../process/captured_stream.ts";
import { gitFailure } from "./git.ts";
import { listTree, resolveCommit } from "./history.ts";
import { blobId } from "./object_id.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Repository } from "./repository.ts";
import { lookUpInTree } from "./tree_lookup.ts";
import { zeroOid } from "./version.ts";

export const NOTES_REF = "refs/notes/rereview";

/** It is not forced, so it never drops a note that has yet to be pushed. */
export const FETCH_NOTES = `git fetch origin ${NOTES_REF}:${NOTES_REF}`;

export const NOTE_BYTES = 32 * MIB;
/** Of all the notes that are opened in one step. */
const BYTES_AT_ONCE = 256 * MIB;
const WRITE_ATTEMPTS = 5;

/** Ends the name of each note that is only ever looked up by its key, so that a search of all notes can leave it out. */
const KEYED_ENDING = "00000000";

export async function keyedName({ objectFormat }: Repository, key: string): Promise<string> {
  const hash = await sha256Hex(new TextEncoder().encode(JSON.stringify(key)));
  return hash.slice(0, zeroOid(objectFormat).length - KEYED_ENDING.length) + KEYED_ENDING;
}

/** The id of a blob that holds `key`, which is how the first release named its notes. */
export function blobName({ objectFormat }: Repository, key: string): Promise<string> {
  return blobId(objectFormat, new TextEncoder().encode(`${key}\n`));
}

export interface NoteFile {
  name: string;
  path: string;
  oid: string;
}

/** The notes as they were when this was opened. Anyone who can push may have written them. */
export class Notes {
  /** The notes that were too large to open, or are no text at all. */
  readonly unopened = new Set<string>();

  private constructor(private readonly objects: ObjectStore, readonly commit: string | null) {}

  static async open(objects: ObjectStore): Promise<Notes> {
    return new Notes(objects, await resolveCommit(objects.repository, NOTES_REF));
  }

  async find(names: readonly string[]): Promise<NoteFile[]> {
    const paths = [...new Set(names)].flatMap((name) => pathsOf(name).map((path) => ({ name, path })));
    const entries = await lookUpInTree(this.objects.repository, this.commit, paths.map(({ path }) => path));
    return paths.flatMap((file) => {
      const entry = entries.get(file.path);
      return entry ? [{ ...file, oid: entry.oid }] : [];
    });
  }

  /** Every note but those with a `keyedName`. */
  async listUnkeyed(): Promise<NoteFile[]> {
    const files: NoteFile[] = [];
    for (const [path, { oid }] of await listTree(this.objects.repository, this.commit)) {
      if (!path.endsWith(KEYED_ENDING)) files.push({ name: path.replaceAll("/", ""), path, oid });
    }
    return files;
  }

  /** By path. The smallest are opened first, so that huge notes cannot crowd them out. */
  async texts(files: readonly NoteFile[]): Promise<Map<string, string>> {
    const sizes = await this.objects.sizes(files.map(({ oid }) => oid));
    let total = 0;
    const fitting = [...sizes].sort(([, a], [, b]) => a - b)
      .filter(([, size]) => size <= NOTE_BYTES && (total += size) <= BYTES_AT_ONCE);
    const blobs = await this.objects.readBlobs(fitting.map(([oid]) => oid));
    const texts = new Map<string, string>();
    for (const { name, path, oid } of files) {
      const bytes = blobs.get(oid);
      if (bytes) texts.set(path, new TextDecoder().decode(bytes));
      else this.unopened.add(name);
    }
    return texts;
  }

  /** The distinct lines that begin with `start`, and the number of notes that hold anything else. */
  async lines(files: readonly NoteFile[], start: string): Promise<{ lines: string[]; others: number }> {
    const lines = new Set<string>();
    let others = 0;
    for (const text of (await this.texts(files)).values()) {
      let hasOther = false;
      for (const [line] of text.matchAll(/[^\r\n]+/g)) {
        if (line.startsWith(start)) lines.add(line);
        else hasOther = true;
      }
      if (hasOther) others++;
    }
    return { lines: [...lines], others };
  }
}

/** Git files a note under one or two levels of folders once there are many. The usual place comes first. */
function pathsOf(name: string): string[] {
  const [first, second] = [name.slice(0, 2), name.slice(2, 4)];
  return [`${first}/${name.slice(2)}`, name, `${first}/${second}/${name.slice(4)}`];
}

export interface NoteLine {
  name: string;
  line: string;
}

/** Adds the lines that are not there yet, in one commit. Returns whether there were any. */
export async function addNoteLines(objects: ObjectStore, wanted: readonly NoteLine[]): Promise<boolean> {
  const { git } = objects.repository;
  for (let attempt = 1;; attempt++) {
    const notes = await Notes.open(objects);
    const edits = await editsFor(notes, wanted);
    if (edits.length === 0) return false;
    const committer = (await git.text(["var", "GIT_COMMITTER_IDENT"])).trim();
    const parent = notes.commit ? `from ${notes.commit}\n` : "";
    const header = encode(`commit ${NOTES_REF}\ncommitter ${committer}\ndata <<END\nPublish evidence\nEND\n${parent}`);
    const args = ["fast-import", "--quiet", "--done"];
    const stdin = concatBytes([header, ...edits, encode("done\n")]);
    const { code, stderr } = await git.attempt(args, { stdin, takesLock: true });
    if (code === 0) return true;
    // Git refuses to move the ref if another command has moved it meanwhile.
    if (attempt === WRITE_ATTEMPTS) throw gitFailure(args, stderr);
  }
}

/** As commands of `git fast-import`. A note that is too large to open is of use to nobody, and is replaced. */
async function editsFor(notes: Notes, wanted: readonly NoteLine[]): Promise<Uint8Array[]> {
  const files = await notes.find(wanted.map(({ name }) => name));
  const texts = await notes.texts(files);
  const filesByName = Map.groupBy(files, ({ name }) => name);
  return [...Map.groupBy(wanted, ({ name }) => name)].flatMap(([name, lines]) => {
    const path = filesByName.get(name)?.[0]?.path ?? pathsOf(name)[0] ?? name;
    const earlier = texts.get(path) ?? "";
    const lacking = new Set(
      lines.map(({ line }) => `${line}\n`).filter((line) => !`\n${earlier}`.includes(`\n${line}`)),
    );
    if (lacking.size === 0) return [];
    const lineEnd = earlier === "" || earlier.endsWith("\n") ? "" : "\n";
    const bytes = encode(earlier + lineEnd + [...lacking].join(""));
    return [encode(`M 100644 inline ${path}\ndata ${bytes.length}\n`), bytes];
  });
}

function encode(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
