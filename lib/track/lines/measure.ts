// Works out, from the histories of a commit's files, what the first version was and who changed each line after it.

import { hunksBetween } from "../../git/hunks.ts";
import { diffLines } from "../../git/line_diff.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, sameVersion, type Version } from "../../git/version.ts";
import { type Actor, type FileHistory, REVIEW_ACTORS, type ReviewActor } from "../../store/formats/chain.ts";
import type { Lines, RecordMeta, Tally } from "../../store/formats/tracked_record.ts";
import { latestVersion, versionsOf } from "./file_history.ts";
import { noLines, sumLines } from "./tallies.ts";
import { Trace, type WovenFile } from "./trace.ts";
import { VersionBatch } from "./version_batch.ts";
import { lineText, NEVER, weaveAll, type WeaveLine } from "./weave.ts";

const FIRST_VERSION_ACTORS: readonly Actor[] = ["before", "agent"];

export interface Measurement extends Pick<RecordMeta, "lines" | "files"> {
  /** `hand-edit` is the part of `review` that was made by hand. */
  patches: Record<"base" | "agent" | "review" | "hand-edit", Change[]>;
  /** The files that no program generated, and what became of their lines. */
  traced: WovenFile[];
  trace: Trace;
}

/** `start` adds what was dirty beforehand to `base`, and `byHand` adds only the hand edits to `first`. */
type Stage = "base" | "start" | "first" | "byHand" | "final";

interface ReviewedLine {
  text: string;
  actor: ReviewActor;
}

export async function weaveHistories(store: ObjectStore, histories: readonly FileHistory[]): Promise<WovenFile[]> {
  const weaves = await weaveAll(store, histories.map(versionsOf));
  return histories.map((file, index) => ({ file, weave: weaves[index] }));
}

/** `generated` may still be on its way, so that git can work on both at once. */
export async function measure(
  store: ObjectStore,
  histories: readonly FileHistory[],
  generated: Promise<ReadonlySet<string>> = Promise.resolve(new Set()),
): Promise<Measurement> {
  const [files, generatedPaths] = await Promise.all([weaveHistories(store, histories), generated]);
  const woven = new Map(files.map((entry) => [entry.file.path, entry]));
  const traced = files.filter(({ file }) => !generatedPaths.has(file.path));
  const trace = new Trace(traced);
  const patches = await patchesBetweenStages(store, files);

  const [agent = [], review = []] = await diffLines(store, [patches.agent, patches.review]);
  const changes = [...agent, ...review];
  const hunks = await hunksBetween(store, changes.map(({ from, to }) => [from, to]));
  const linesByPath = new Map<string, Lines>();
  for (const [index, { path, oldPath }] of changes.entries()) {
    const lines = linesByPath.get(path) ?? noLines();
    linesByPath.set(path, lines);
    const isReview = index >= agent.length;
    const tally = isReview ? lines.review : lines.agent;
    for (const { added, removed } of hunks[index] ?? []) {
      tally.added += added;
      tally.removed += removed;
    }
    if (!isReview) continue;
    const names = oldPath === undefined ? [path] : [path, oldPath];
    shareOutReview(lines, names.flatMap((name) => woven.get(name) ?? []), trace);
    if (generatedPaths.has(path)) countAsAutomatic(lines);
  }
  return {
    patches,
    traced,
    trace,
    lines: sumLines(linesByPath.values()),
    files: [...linesByPath].map(([path, lines]) => ({ path, lines })),
  };
}

async function patchesBetweenStages(store: ObjectStore, files: readonly WovenFile[]): Promise<Measurement["patches"]> {
  const batch = new VersionBatch();
  const staged = files.map((woven) => ({
    path: woven.file.path,
    base: woven.file.base,
    start: versionEditedBy(woven, ["before"], batch),
    first: versionEditedBy(woven, FIRST_VERSION_ACTORS, batch),
    byHand: versionEditedBy(woven, [...FIRST_VERSION_ACTORS, "hand_edit"], batch),
    final: latestVersion(woven.file),
  }));
  await batch.write(store);
  const between = (from: Stage, to: Stage): Change[] =>
    staged
      .map((file) => ({ path: file.path, from: file[from], to: file[to] }))
      .filter((change) => !sameVersion(change.from, change.to));
  return {
    base: between("base", "start"),
    agent: between("start", "first"),
    review: between("first", "final"),
    "hand-edit": between("first", "byHand"),
  };
}

/** The file as it would be had only `actors` edited it. */
function versionEditedBy({ file, weave }: WovenFile, actors: readonly Actor[], batch: VersionBatch): Version | null {
  // The list has an entry for each version, and the base always counts.
  const isCounted = [true, ...file.edits.map(({ actor }) => actors.includes(actor))];
  const lastCounted = isCounted.lastIndexOf(true);
  const version = versionsOf(file)[lastCounted] ?? null;
  const holdsOthersEdits = isCounted.slice(0, lastCounted).includes(false);
  if (!weave || !version || !holdsOthersEdits) return version;
  return batch.add(weave.filter(({ addedIn, removedIn }) => isCounted[addedIn] && !isCounted[removedIn]), version);
}

/** What changes in a generated file between turns is a program's work. */
function countAsAutomatic({ hand_edit, auto_fix }: Lines): void {
  for (const side of ["added", "removed"] as const) {
    auto_fix[side] += hand_edit[side];
    hand_edit[side] = 0;
  }
}

/** Divides `lines.review` among the actors. A line counts for whoever made it differ from the first version. */
function shareOutReview(lines: Lines, files: readonly WovenFile[], trace: Trace): void {
  const added: ReviewedLine[] = [];
  const removed: ReviewedLine[] = [];
  for (const { file, weave = [] } of files) {
    const reviewerOf = (version: number) => REVIEW_ACTORS.find((actor) => actor === file.edits[version - 1]?.actor);
    const isBlank = (line: WeaveLine) => lineText(line).trim() === "";
    const changesWords = new Set<number>();
    for (const line of weave) {
      if (isBlank(line)) continue;
      if (!trace.reformattedFrom.has(line)) changesWords.add(line.addedIn);
      if (!trace.reformatted.has(line)) changesWords.add(line.removedIn);
    }
    const editorOf = (version: number, isFormatting: boolean) => {
      const actor = reviewerOf(version);
      return actor === "hand_edit" && (isFormatting || !changesWords.has(version)) ? "auto_fix" : actor;
    };
    // A line that review added stays its author's when it is formatted, and one of the first version is the formatter's.
    const adderOf = (line: WeaveLine): ReviewActor | undefined => {
      const source = trace.reformattedFrom.get(line);
      const actor = editorOf(line.addedIn, source !== undefined);
      return actor === "auto_fix" && source ? adderOf(source) ?? actor : actor;
    };
    for (const line of weave) {
      const adder = adderOf(line);
      const remover = editorOf(line.removedIn, trace.reformatted.has(line));
      if (adder && line.removedIn === NEVER) added.push({ text: lineText(line), actor: adder });
      else if (remover && !adder) removed.push({ text: lineText(line), actor: remover });
    }
  }
  countSide(lines, "added", { edited: added, opposite: removed });
  countSide(lines, "removed", { edited: removed, opposite: added });
}

function countSide(
  lines: Lines,
  side: keyof Tally,
  { edited, opposite }: { edited: readonly ReviewedLine[]; opposite: readonly ReviewedLine[] },
): void {
  // The weave can hold more edits than the diff does. A line that was removed and put back, or that moved with its
  // file, is then the first to go uncounted.
  const unpaired = Map.groupBy(opposite, ({ text }) => text);
  const changed: ReviewedLine[] = [];
  const restored: ReviewedLine[] = [];
  for (const line of edited) {
    const counterpart = unpaired.get(line.text)?.pop();
    if (counterpart) restored.push(line);
    else changed.push(line);
  }
  const counted = [...changed, ...restored].slice(0, lines.review[side]);
  for (const { actor } of counted) lines[actor][side]++;
  lines.unknown[side] += lines.review[side] - counted.length;
}
