// Brings the later stages of records up to date: what commits after their own have corrected, reverted or dropped.
// It reads whole branches, so no hook waits for it.

import { basename } from "pathe";
import { digestValue } from "../../digest.ts";
import { exists, isFile, namesIn, remove } from "../../disk.ts";
import { describeFailure } from "../../failure.ts";
import { ObjectStore } from "../../git/object_store.ts";
import { commonDir, openAnyWorktree, type Repository } from "../../git/repository.ts";
import type { Environment } from "../../process/find_program.ts";
import { writeAtomically } from "../../store/files.ts";
import type { Correction, WrittenLines } from "../../store/formats/corrected_lines.ts";
import { Redactor } from "../../store/redaction.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { shownLines } from "../lines/trace.ts";
import { correctionFiles, hasWrittenLines, readCorrections, readWrittenLines } from "../records/correction_files.ts";
import { readRemovals } from "../records/removals.ts";
import { freshAnalysis, loadRecords, recordFolders, type StoredRecord, updateRecord } from "../records/record_store.ts";
import { trackingConfig } from "../records/tracking_config.ts";
import { countCorrections } from "../records/traced_lines.ts";
import { CommitGraph, readTips } from "./commit_graph.ts";
import { type Followed, isRevert, RecordFollower, type Surroundings } from "./follow_record.ts";
import { Weaves } from "./held_lines.ts";
import { movedCloneFinder } from "./moved_clone.ts";

const DAY_SECONDS = 24 * 3600;
/** A record is followed until the repository has one that is this much newer. */
const FOLLOWED_DAYS = 90;

export interface FollowRequest {
  home: string;
  env: Environment;
  /** The shared git folder of the one repository to go through. */
  only?: string;
  /** The shared git folders of the repositories that have a chain. */
  trackedClones(): string[];
  /** Whether a worktree has uncommitted work in one of these files. A commit that a reset took back may be there. */
  isInHand?(commonDir: string, paths: readonly string[]): boolean;
}

/** Returns the records whose corrections have changed. A repository that fails is named in `warnings`. */
export async function followRecords(request: FollowRequest, warnings: string[]): Promise<StoredRecord[]> {
  const changed: StoredRecord[] = [];
  const findMovedClone = movedCloneFinder(request.env, () => request.only ? [request.only] : request.trackedClones());
  for (const name of namesIn(`${request.home}/records`)) {
    const folder = `${request.home}/records/${name}`;
    const records = [...loadRecords(recentFolders(folder)).filter(isFollowed)];
    for (const [common, ofClone] of Map.groupBy(records, ({ meta }) => meta.common_dir)) {
      if (request.only && request.only !== common && exists(common)) continue;
      try {
        const repository = await openAnyWorktree(common, request.env) ?? await findMovedClone(ofClone);
        if (repository) {
          changed.push(...await followInRepository(repository, ofClone, { ...request, folder, warnings }));
        }
      } catch (error) {
        warnings.push(describeFailure(error));
      }
    }
  }
  return changed;
}

function isFollowed({ meta: { outcome, corrections } }: StoredRecord): boolean {
  return outcome !== null && outcome !== "discarded" && (corrections?.written ?? 0) > 0;
}

/** An id starts with its commit's day, so the older records need not be opened. */
function recentFolders(repoFolder: string): string[] {
  const dayOf = (folder: string) => Date.parse(basename(folder).replace(/^(\d{4})(\d\d)(\d\d)-.*/, "$1-$2-$3")) / 1000;
  const folders = recordFolders(repoFolder).filter(hasWrittenLines);
  const newest = Math.min(Date.now() / 1000, folders.reduce((most, folder) => Math.max(most, dayOf(folder) || 0), 0));
  return folders.filter((folder) => dayOf(folder) >= newest - FOLLOWED_DAYS * DAY_SECONDS);
}

function secondsOf({ meta }: StoredRecord): number {
  return Date.parse(meta.committed_at) / 1000;
}

async function followInRepository(
  repository: Repository,
  records: readonly StoredRecord[],
  { folder, warnings, isInHand }: FollowRequest & { folder: string; warnings: string[] },
): Promise<StoredRecord[]> {
  using _lock = await new StateFolder(folder).lock(".follow.lock");
  const tips = await readTips(repository, trackingConfig(repository.root).default_branch);
  // With no merge to end the following, every later change would count as a correction, and for good.
  if (tips.defaultName === undefined) {
    warnings.push(
      `Corrections after the commit are not counted in ${repository.root}, since its default branch is not known. Name it as "default_branch" in rereview.jsonc`,
    );
    return [];
  }
  const inHand = new Set(
    records.filter(({ meta }) => isInHand?.(commonDir(repository), meta.files.map(({ path }) => path))),
  );
  // The day is part of it, because time alone ends the wait for a push.
  const stateOf = (all: readonly StoredRecord[]) =>
    digestValue([
      [...tips.byName],
      all.map(({ meta }) => [meta.id, meta.commit, meta.updated_at]),
      [...inHand].map(({ meta }) => meta.id),
      new Date().toISOString().slice(0, 10),
    ]);
  const statePath = `${folder}/.followed`;
  if (isFile(statePath) && Deno.readTextFileSync(statePath) === await stateOf(records)) return [];

  const loaded = records.flatMap((record) => {
    const written = readWrittenLines(record.folder, warnings);
    return written ? { record, written } : [];
  });
  const since = records.reduce((least, record) => Math.min(least, secondsOf(record)), Infinity) - DAY_SECONDS;
  const also = loaded.flatMap(({ record, written }) => [record.meta.commit, ...written.tips]);
  const graph = await CommitGraph.read(repository, { tips, also, since });
  const reverts = graph.commits.filter((commit) => isRevert(commit) && graph.isOnDefault(commit));
  await graph.loadChanges(reverts);
  const scratch = `${folder}/.follow-store`;
  const store = new ObjectStore(scratch, repository);
  const shared = { graph, removals: readRemovals(folder, since), squashed: new Map<string, Set<string>>() };
  const changed: StoredRecord[] = [];
  const current = new Map(records.map((record) => [record.folder, record]));
  try {
    let weaves = new Weaves(store);
    // Later records go first, since a squash that holds one of them also holds the commits before it.
    const order = new Map(graph.commits.map(({ oid }, index) => [oid, index]));
    const placeOf = ({ record }: typeof loaded[number]) => order.get(record.meta.commit) ?? -1;
    for (const { record, written } of loaded.sort((a, b) => placeOf(b) - placeOf(a))) {
      const commit = graph.get(record.meta.commit);
      // Git has dropped the commit, so what is known of it stays as it is.
      if (!commit) continue;
      const touchesRecord = (path: string) => written.files.some((file) => file.path === path);
      const ownReverts = reverts.filter((revert) => graph.changesOf(revert).some(({ path }) => touchesRecord(path)));
      const seen = await digestValue(ownReverts.map(({ oid }) => oid));
      if (written.taken_by && written.seen === seen) continue;
      if (weaves.isFull) weaves = new Weaves(store);
      const around: Surroundings = { ...shared, weaves };
      const followed = await new RecordFollower(around, { commit, branch: record.meta.branch, written }).follow();
      if (followed.outcome === "abandoned" && inHand.has(record)) followed.outcome = "open";
      const dropped = followed.outcome === "abandoned" ? await droppedLines(written, weaves) : [];
      const { tips, taken_by } = followed;
      const updated = await storeFollowed(record, {
        ...followed,
        corrections: [...followed.corrections, ...dropped],
        written: { ...written, tips, taken_by, seen },
        hasMoved:
          JSON.stringify([tips, taken_by, seen]) !== JSON.stringify([written.tips, written.taken_by, written.seen]),
        redactor: new Redactor(repository.programEnv),
      });
      if (!updated) continue;
      current.set(record.folder, updated);
      if (countsOf(updated) !== countsOf(record)) changed.push(updated);
    }
  } finally {
    remove(scratch);
  }
  writeAtomically(statePath, await stateOf([...current.values()]));
  return changed.reverse();
}

function countsOf({ meta }: StoredRecord): string {
  return JSON.stringify(meta.corrections);
}

/** What a record still had when the last branch let go of it. */
async function droppedLines({ files }: WrittenLines, weaves: Weaves): Promise<Correction[]> {
  await weaves.load(files.map(({ path, version }) => ({ path, from: null, to: version })));
  return files.map(({ path, version, lines }) => {
    const weave = weaves.of({ path, from: null, to: version }) ?? [];
    return {
      path,
      stage: "thrown_away",
      by: "follow_up",
      commit: null,
      written: lines.flatMap(([, ...written]) => written),
      before: shownLines(lines.flatMap(([at = -1]) => weave[at] ?? [])),
      after: [],
      asked: "",
    };
  });
}

/** A branch that comes back, or its squash, takes these back. Every other correction stays once it has been seen. */
function isOfDroppedBranch({ by, commit }: Correction): boolean {
  return by === "follow_up" && commit === null;
}

async function storeFollowed(
  record: StoredRecord,
  { outcome, corrections: found, written, hasMoved, redactor }: Followed & {
    written: WrittenLines;
    hasMoved: boolean;
    redactor: Redactor;
  },
): Promise<StoredRecord | undefined> {
  const damage: string[] = [];
  const stored = readCorrections(record.folder, damage);
  // Without the earlier corrections, new counts would be too low.
  if (damage.length > 0) return undefined;
  const counted = new Set<number>();
  const corrections = [...stored.filter((correction) => !isOfDroppedBranch(correction)), ...found].flatMap((one) => {
    const fresh = [...new Set(one.written)].filter((number) => !counted.has(number));
    for (const number of fresh) counted.add(number);
    return fresh.length > 0 ? { ...one, written: fresh } : [];
  });
  // No merge came, so what the branch's later commits corrected was thrown away with the rest.
  const staged = corrections.map((one): Correction =>
    outcome === "abandoned" && one.stage === "before_merge" ? { ...one, stage: "thrown_away" } : one
  );
  const counts = countCorrections(
    { writers: record.meta.writers, written, corrections: staged },
    record.meta.corrections?.unknown ?? 0,
  );
  const hasNewCounts = JSON.stringify(counts.corrections) !== countsOf(record);
  if (!hasNewCounts && !hasMoved && outcome === record.meta.outcome) return undefined;
  return await updateRecord(record.folder, (current) => {
    const { meta, analysis } = current;
    // A hook has replaced the record meanwhile, and the next look follows the new one.
    if (meta.commit !== record.meta.commit) return;
    meta.outcome = outcome;
    if (hasNewCounts) {
      Object.assign(meta, counts);
      meta.pass_through = counted.size === 0 && (meta.pass_through || (meta.feedback_count === 0 && !meta.reworked));
      meta.updated_at = new Date().toISOString();
      current.analysis = freshAnalysis(meta, analysis.calls);
    }
    return correctionFiles({ corrections, written }, redactor);
  });
}
