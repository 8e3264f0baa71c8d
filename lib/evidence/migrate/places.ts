// Finds an old finding's lines in one version of its file. An old anchor has only hashes, of lines without their
// indentation, and names no version.

import type { Subject } from "../../snapshot/subject.ts";
import type { Location, Place } from "../../store/formats/finding.ts";
import type { LedgerFindingV1 } from "../../store/formats/version_1.ts";
import { follow } from "../anchor.ts";
import { hashText, oncePerFile } from "../line_hashes.ts";
import { type DraftTie, isSamePlace, tieNewFinding } from "../new_fact.ts";

type Anchored = Pick<LedgerFindingV1, "location" | "anchor">;

const FOLDER_HASH = "folder";
/** Version 1 hashed a file undecoded, and together with its byte-order mark, which a subject's lines lack. */
const wholeFileHashes = oncePerFile((lines) => [":", ":\ufeff"].map((start) => hashText(start + lines.join("\n"))));

function spanOf({ anchor }: Anchored): number {
  return anchor?.lines.length ?? 1;
}

export function areInSamePlace(a: Anchored, b: Anchored): boolean {
  return isSamePlace({ location: a.location, span: spanOf(a) }, { location: b.location, span: spanOf(b) });
}

/** The last resort, for a finding whose version is not known: it is then followed by its hashes alone. */
export function placeByHashes({ location, anchor }: Anchored): Place {
  if (!anchor) return { location, version: null, anchor };
  const lines = location.line === null ? [] : anchor.lines;
  return { location, version: null, anchor: { ...anchor, lines, trimmed: true } };
}

/** Where the finding's lines stand unchanged in the subject, if they do. */
export function intactLocation(subject: Subject, old: Anchored): Location | undefined {
  const { location, anchor } = old;
  if (!anchor || location.file === null) return undefined;
  const version = subject.versionAt(location.file);
  const lines = version ? subject.lines(version) : undefined;
  const [first = ""] = anchor.lines;
  if (first === FOLDER_HASH) return subject.hasFolder(location.file) ? location : undefined;
  const rawLines = version ? subject.rawLines(version) : undefined;
  if (rawLines && wholeFileHashes(rawLines).includes(first)) return location;
  // A changed file with no lines to read, such as a deleted one, was known by a hash of its version.
  if (subject.changeOf(location.file) && first === hashText(JSON.stringify(version && keyedAsBefore(version)))) {
    return location;
  }
  if (!lines || location.line === null) return undefined;
  const sighting = follow(subject, placeByHashes(old));
  return sighting.intact ? sighting.location : undefined;
}

function keyedAsBefore({ mode, oid, fingerprint }: NonNullable<Place["version"]>): object {
  return { mode, oid, fingerprint };
}

/** Ties the finding to the subject: at `known`, or else where its hashes lead. `paths` are all the changed files. */
export function tieOldFinding(
  subject: Subject,
  old: Anchored,
  { known, paths }: { known: Location | undefined; paths: ReadonlySet<string> },
): DraftTie {
  const byHashes = placeByHashes(old);
  const location = known ?? follow(subject, byHashes).location;
  const { file, line } = location;
  const change = file === null ? undefined : subject.changeOf(file);
  if (change && old.anchor && line !== null) {
    const isUnknown = !change.from && !change.to;
    const isNoLongerStored = change.to !== null && !subject.lines(change.to);
    if (isUnknown || isNoLongerStored) {
      return { place: { ...byHashes, location, version: change.to }, origin: [change.path], on_added_lines: isUnknown };
    }
  }
  return tieNewFinding(subject, location, spanOf(old), paths);
}
