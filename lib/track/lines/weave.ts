// A weave holds every line that any version of a file had, in order, each with the version that added it and the one
// that removed it. Attribution, partial commits and rebases are all a matter of picking lines from it.

import { type Hunk, hunksBetween, type VersionPair } from "../../git/hunks.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Version } from "../../git/version.ts";

/** The `removedIn` of a line that the last version still has. */
export const NEVER = Infinity;
const NEWLINE = 10;

export interface WeaveLine {
  /** The bytes of the line, with its line end. */
  text: Uint8Array;
  /** Both are indexes into the list of versions. */
  addedIn: number;
  removedIn: number;
}

type Versions = readonly (Version | null)[];

/** A weave for each list of versions, or undefined where a version is not text. All share the same git processes. */
export async function weaveAll(
  store: ObjectStore,
  versionLists: readonly Versions[],
): Promise<(WeaveLine[] | undefined)[]> {
  const allHunks = await hunksBetween(store, versionLists.flatMap(successivePairs));
  let start = 0;
  const files = versionLists.map((versions) => {
    const steps = allHunks.slice(start, start + versions.length - 1);
    start += steps.length;
    const isText = steps.every((hunks) => hunks !== undefined);
    return { versions, steps: isText ? steps : undefined };
  });

  const textVersions = files.filter(({ steps }) => steps).flatMap(({ versions }) => versions);
  const blobs = await store.readBlobs(textVersions.flatMap((version) => version?.oid ?? []));
  const linesOf = (version: Version | null | undefined) => {
    const bytes = version && blobs.get(version.oid);
    return bytes ? splitLines(bytes) : [];
  };

  return files.map(({ versions, steps }) => {
    if (!steps) return undefined;
    let weave = linesOf(versions[0]).map((text) => ({ text, addedIn: 0, removedIn: NEVER }));
    for (const [index, hunks] of steps.entries()) {
      weave = addVersion(weave, hunks, { lines: linesOf(versions[index + 1]), version: index + 1 });
    }
    return weave;
  });
}

function successivePairs(versions: Versions): VersionPair[] {
  return versions.slice(1).map((to, index) => [versions[index] ?? null, to]);
}

function splitLines(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  let start = 0;
  while (start < bytes.length) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline + 1;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}

/** Extends a weave by one version, whose `lines` the `hunks` lead to. It marks removed lines in place. */
function addVersion(
  weave: readonly WeaveLine[],
  hunks: readonly Hunk[],
  { lines, version }: { lines: Uint8Array[]; version: number },
): WeaveLine[] {
  const extended: WeaveLine[] = [];
  let next = 0;
  // Hunks count only the lines of the previous version, so lines that were removed earlier are not numbered.
  let lineNumber = 0;
  for (const { at, removed, newAt, added } of hunks) {
    for (let line = weave[next]; line; line = weave[next]) {
      if (line.removedIn === NEVER) {
        if (lineNumber >= at + removed) break;
        if (lineNumber >= at) line.removedIn = version;
        lineNumber++;
      }
      extended.push(line);
      next++;
    }
    for (const text of lines.slice(newAt, newAt + added)) extended.push({ text, addedIn: version, removedIn: NEVER });
  }
  return extended.concat(weave.slice(next));
}

export function linesOfVersion(weave: readonly WeaveLine[], version: number): WeaveLine[] {
  return weave.filter(({ addedIn, removedIn }) => addedIn <= version && removedIn > version);
}

export function lineText({ text }: WeaveLine): string {
  return new TextDecoder().decode(text);
}
