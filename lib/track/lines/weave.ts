// A weave holds every line that any version of a file had, in order, each with the version that brought it and the one
// that dropped it. Attribution, partial commits and rebases are all a matter of picking lines from it.

import { type Hunk, hunksBetween, type VersionPair } from "../../git/hunks.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { MODE, type Version } from "../../git/version.ts";
import { concatBytes } from "../../process/captured_stream.ts";

export const NEVER = Infinity;

export interface WeaveLine {
  text: Uint8Array;
  /** Positions in the list of versions. */
  addedIn: number;
  removedIn: number;
}

/** A weave for each list of versions. Undefined where one of them is not text. */
export async function weaveAll(
  store: ObjectStore,
  histories: readonly (readonly (Version | null)[])[],
): Promise<(WeaveLine[] | undefined)[]> {
  const pairs = histories.flatMap((versions) => versions.slice(1).map((to, at): VersionPair => [versions[at]!, to]));
  const allHunks = await hunksBetween(store, pairs);
  let next = 0;
  const steps = histories.map(({ length }) => allHunks.slice(next, next += length - 1));
  const isText = (position: number) => steps[position]!.every(Boolean);
  const blobs = await store.readBlobs(
    histories.flatMap((versions, position) =>
      isText(position) ? versions.flatMap((version) => version?.oid ?? []) : []
    ),
  );
  const linesOf = (version: Version | null) => splitLines((version && blobs.get(version.oid)) ?? new Uint8Array());
  return histories.map((versions, position) => {
    if (!isText(position)) return undefined;
    const original = linesOf(versions[0]!).map((text) => ({ text, addedIn: 0, removedIn: NEVER }));
    return steps[position]!.reduce(
      (strands, hunks, at) => interweave(strands, hunks!, { lines: linesOf(versions[at + 1]!), addedIn: at + 1 }),
      original,
    );
  });
}

function splitLines(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let at = 0; at < bytes.length;) lines.push(bytes.subarray(at, at = bytes.indexOf(10, at) + 1 || bytes.length));
  return lines;
}

function interweave(
  strands: readonly WeaveLine[],
  hunks: readonly Hunk[],
  { lines, addedIn }: { lines: Uint8Array[]; addedIn: number },
): WeaveLine[] {
  const woven: WeaveLine[] = [];
  let [position, alive] = [0, 0];
  for (const { at, removed, newAt, added } of hunks) {
    for (; position < strands.length && (alive < at + removed || strands[position]!.removedIn !== NEVER); position++) {
      const strand = strands[position]!;
      if (strand.removedIn === NEVER && alive++ >= at) strand.removedIn = addedIn;
      woven.push(strand);
    }
    for (const text of lines.slice(newAt, newAt + added)) woven.push({ text, addedIn: addedIn, removedIn: NEVER });
  }
  return woven.concat(strands.slice(position));
}

export function aliveAt(strands: readonly WeaveLine[], position: number): WeaveLine[] {
  return strands.filter(({ addedIn: addedIn, removedIn: removedIn }) => addedIn <= position && removedIn > position);
}

export function textOf({ text }: WeaveLine): string {
  return new TextDecoder().decode(text);
}

/** Makes new versions out of strands. Their ids are filled in by `store`, with one git process for them all. */
export class Drafts {
  readonly #drafts: { version: Version; bytes: Uint8Array }[] = [];

  /** `like` gives the mode, and says whether a file with no lines exists. */
  of(strands: readonly WeaveLine[], like: Version | null): Version | null {
    if (!like && strands.length === 0) return null;
    const version = { mode: like?.mode ?? MODE.file, oid: "" };
    this.#drafts.push({ version, bytes: concatBytes(strands.map(({ text }) => text)) });
    return version;
  }

  async store(objects: ObjectStore): Promise<void> {
    const oids = await objects.writeBlobs(this.#drafts.map(({ bytes }) => bytes));
    this.#drafts.forEach(({ version }, position) => version.oid = oids[position]!);
  }
}
