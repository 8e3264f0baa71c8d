// What every new fact starts from: its header, and ties between findings and the subject.

import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { FactHeader, Tie } from "../store/formats/evidence.ts";
import type { Location } from "../store/formats/finding.ts";
import { placeAt } from "./anchor.ts";
import type { Evidence, Policy } from "./evidence.ts";
import type { FindingStatus } from "./finding_status.ts";
import { originOf } from "./history.ts";
import { addsLines } from "./holds_change.ts";
import type { Status } from "./status.ts";

/** All that a function needs to make a fact. Like the status, such a function does no I/O. */
export interface Recording {
  subject: Subject;
  evidence: Evidence;
  policy: Policy;
  status: Status;
  /** The time, as an ISO string. */
  at: string;
}

export function headerOf({ subject, policy, at }: Recording, changes: readonly ContentItem[]): FactHeader {
  return {
    schema: 2,
    at,
    worktree: policy.worktree,
    loop: policy.loop,
    acceptance: policy.acceptance?.id ?? null,
    target: subject.target,
    snapshot_id: subject.id,
    base: subject.base,
    changes: [...changes],
  };
}

/** A tie whose origin is spelt out, since the fact's own list of changes is not known yet. */
export interface DraftTie extends Omit<Tie, "origin"> {
  origin: readonly string[];
}

/** For a new finding. `shown` are the changed files that led to it. */
export function tieNewFinding(
  subject: Subject,
  location: Location,
  span: number,
  shown: ReadonlySet<string>,
): DraftTie {
  const place = placeAt(subject, location, span);
  const { file } = location;
  if (file !== null && place.anchor && shown.has(file) && addsLines(subject, { location, span })) {
    return { place, origin: [file], on_added_lines: true };
  }
  // It points at lines that the packet did not add, so any of the packet's files may be its cause.
  return { place, origin: changedAmong(subject, [...shown, file]), on_added_lines: false };
}

/** For a finding that is known, where it is now or where it was just reported again. */
export function tieAgain(
  subject: Subject,
  finding: FindingStatus,
  { location, span }: Pick<FindingStatus, "location" | "span"> = finding,
): DraftTie {
  const place = placeAt(subject, location, span);
  const earlier = finding.tie ? originOf(finding.tie).flatMap((change) => pathsNowOf(subject, change)) : [];
  const staysInItsFile = finding.tie?.on_added_lines === true && location.file === finding.location.file;
  const on_added_lines = staysInItsFile && place.anchor !== null && addsLines(subject, { location, span }) === true;
  const origin = changedAmong(subject, on_added_lines ? [location.file] : [...earlier, location.file]);
  return { place, origin, on_added_lines };
}

/** A finding's cause goes with its file to a new name. */
function pathsNowOf(subject: Subject, { path, to }: ContentItem): string[] {
  const newPath = to && !subject.versionAt(path) ? subject.renamedTo(path, to) : undefined;
  return newPath === undefined ? [path] : [path, newPath];
}

/** If none of `paths` is changed, nothing narrows the cause down, and it is the whole subject. */
function changedAmong(subject: Subject, paths: readonly (string | null)[]): string[] {
  const changed = [...new Set(paths)].flatMap((path) => path !== null && subject.changeOf(path) ? [path] : []);
  return changed.length > 0 ? changed : subject.changes.map(({ path }) => path);
}

/** The changes that a fact must hold for these ties and paths, and each tie in its stored form. */
export function settleTies<T extends DraftTie>(
  subject: Subject,
  ties: readonly T[],
  paths: readonly string[] = [],
): { changes: ContentItem[]; ties: (Omit<T, "origin"> & Tie)[] } {
  const all = new Set(paths);
  for (const path of ties.flatMap(({ origin }) => origin)) all.add(path);
  // A file that went back to its base is not among the subject's changes, but a reading can be about it.
  const changes = [...all].map((path) =>
    subject.changeOf(path) ?? { path, from: subject.versionAt(path), to: subject.versionAt(path) }
  );
  return {
    changes,
    ties: ties.map((tie) => ({ ...tie, origin: tie.origin.length === all.size ? null : [...tie.origin] })),
  };
}

export function isSamePlace(
  a: Pick<FindingStatus, "location" | "span">,
  b: Pick<FindingStatus, "location" | "span">,
): boolean {
  const [first, second] = [a.location.line, b.location.line];
  if (a.location.file !== b.location.file) return false;
  if (first === null || second === null) return first === second;
  return first < second + b.span && second < first + a.span;
}
