// Reads a commit's first version, and who changed each of its lines, off the snapshots.

import { hunksBetween } from "../../git/hunks.ts";
import { diffLines } from "../../git/line_diff.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, sameVersion, type Version } from "../../git/version.ts";
import { type Actor, type FileHistory, REVIEW_ACTORS, type ReviewActor } from "../../store/formats/chain.ts";
import { LINE_KINDS, type Lines, type RecordMeta, type Tally } from "../../store/formats/tracked_record.ts";
import { latest, versionsOf } from "./file_history.ts";
import { Drafts, NEVER, textOf, weaveAll, type WeaveLine } from "./weave.ts";

const FIRST: readonly Actor[] = ["before", "agent"];

export interface Measured extends Pick<RecordMeta, "lines" | "files"> {
  /** `hand-edit` is the part of `review` that was made by hand. */
  patches: Record<"base" | "agent" | "review" | "hand-edit", Change[]>;
}

interface Woven {
  track: FileHistory;
  strands: WeaveLine[] | undefined;
}

export function noLines(): Lines {
  return Object.fromEntries(LINE_KINDS.map((kind) => [kind, { added: 0, removed: 0 }])) as Lines;
}

export function sumLines(all: Iterable<Lines>): Lines {
  const sum = noLines();
  for (const lines of all) {
    for (const kind of LINE_KINDS) {
      sum[kind].added += lines[kind].added;
      sum[kind].removed += lines[kind].removed;
    }
  }
  return sum;
}

export function sizeOf({ added, removed }: Tally): number {
  return added + removed;
}

export async function measure(store: ObjectStore, tracks: readonly FileHistory[]): Promise<Measured> {
  const mixed = tracks.filter(({ edits }) => edits.some(({ actor }) => actor !== "agent"));
  const weaves = new Map((await weaveAll(store, mixed.map(versionsOf))).map((strands, at) => [mixed[at]!, strands]));
  const woven = new Map(tracks.map((track) => [track.path, { track, strands: weaves.get(track) }]));
  const drafts = new Drafts();
  const stages = [...woven.values()].map((file) => ({
    path: file.track.path,
    base: file.track.base,
    start: versionBy(file, ["before"], drafts),
    first: versionBy(file, FIRST, drafts),
    byHand: versionBy(file, [...FIRST, "hand_edit"], drafts),
    final: latest(file.track),
  }));
  await drafts.store(store);
  type Stage = Exclude<keyof typeof stages[number], "path">;
  const between = (from: Stage, to: Stage): Change[] =>
    stages.map((file) => ({ path: file.path, from: file[from], to: file[to] })).filter(({ from, to }) =>
      !sameVersion(from, to)
    );
  const patches = {
    base: between("base", "start"),
    agent: between("start", "first"),
    review: between("first", "final"),
    "hand-edit": between("first", "byHand"),
  };

  const [agent = [], review = []] = await diffLines(store, [patches.agent, patches.review]);
  const hunks = await hunksBetween(store, [...agent, ...review].map(({ from, to }) => [from, to]));
  const files = new Map<string, Lines>();
  for (const [position, { path, oldPath }] of [...agent, ...review].entries()) {
    const lines = files.get(path) ?? files.set(path, noLines()).get(path)!;
    const tally = lines[position < agent.length ? "agent" : "review"];
    for (const { added, removed } of hunks[position] ?? []) {
      tally.added += added;
      tally.removed += removed;
    }
    if (position >= agent.length) attribute(lines, [path, oldPath].flatMap((name) => woven.get(name!) ?? []));
  }
  return { patches, lines: sumLines(files.values()), files: [...files].map(([path, lines]) => ({ path, lines })) };
}

/** The file as it would be had only `actors` edited it. */
function versionBy({ track, strands }: Woven, actors: readonly Actor[], drafts: Drafts): Version | null {
  const counts = [true, ...track.edits.map(({ actor }) => actors.includes(actor))];
  const last = counts.lastIndexOf(true);
  const version = versionsOf(track)[last]!;
  if (!strands || counts.slice(0, last).every(Boolean) || !version) return version;
  return drafts.of(
    strands.filter(({ addedIn: addedIn, removedIn: removedIn }) => counts[addedIn] && !counts[removedIn]),
    version,
  );
}

/** Shares `lines.review` out. A line counts for whoever made it differ from the first version. */
function attribute(lines: Lines, files: readonly Woven[]): void {
  const edited = { added: [] as [string, ReviewActor][], removed: [] as [string, ReviewActor][] };
  for (const { track, strands = [] } of files) {
    const reviewerAt = (position: number) => REVIEW_ACTORS.find((actor) => actor === track.edits[position - 1]?.actor);
    for (const strand of strands) {
      const [adder, remover] = [reviewerAt(strand.addedIn), reviewerAt(strand.removedIn)];
      if (adder && strand.removedIn === NEVER) edited.added.push([textOf(strand), adder]);
      else if (remover && !adder) edited.removed.push([textOf(strand), remover]);
    }
  }
  for (const [side, other] of [["added", "removed"], ["removed", "added"]] as const) {
    // A line that was removed and put back, or that moved with its file, is the first to go uncounted.
    const opposite = Map.groupBy(edited[other], ([text]) => text);
    const { changed = [], restored = [] } = Object.groupBy(
      edited[side],
      ([text]) => opposite.get(text)?.pop() ? "restored" : "changed",
    );
    const counted = [...changed, ...restored].slice(0, lines.review[side]);
    for (const [, actor] of counted) lines[actor][side]++;
    lines.unknown[side] += lines.review[side] - counted.length;
  }
}
