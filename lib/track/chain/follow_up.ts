// An agent often commits before anyone has read its work. What a later commit rewrites of that is its rework too.

import { hunksBetween } from "../../git/hunks.ts";
import { diffLines } from "../../git/line_diff.ts";
import { changesOfEach, type Commit, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Change } from "../../git/version.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import { Redactor } from "../../store/redaction.ts";
import { NEVER, weaveAll } from "../lines/weave.ts";
import { buildRecordPatch, followUpFiles, formatFeedback } from "../records/record_files.ts";
import { freshAnalysis, recordsFolder, updateRecord } from "../records/record_store.ts";
import type { OpenChain } from "./open_chain.ts";

const UNPUSHED_READ = 100;

type FileTallies = RecordMeta["follow_ups"][number]["files"];

/** Adds `commit` as a follow-up to the record of each unpushed agent commit whose lines it rewrites. */
export async function recordFollowUps(
  open: OpenChain,
  { commit, changes }: { commit: Commit; changes: readonly Change[] },
): Promise<void> {
  const { chain, repository, objects, home } = open;
  const recordOfCommit = new Map(
    chain.recent.filter(({ record }) => record !== chain.reopened).map((entry) => [entry.commit, entry.record]),
  );
  if (recordOfCommit.size === 0 || !chain.base || changes.every(({ from }) => !from)) return;
  const unpushed = await readLog(
    repository,
    ["--first-parent", `--max-count=${UNPUSHED_READ}`, chain.base, "--not", "--remotes"],
  );
  unpushed.reverse();
  const firstRecorded = unpushed.findIndex(({ oid }) => recordOfCommit.has(oid));
  if (firstRecorded < 0) return;

  const folder = await recordsFolder(home, chain.common_dir);
  const unusedPrompts = chain.prompts.filter(({ record }) => !record);
  const feedback = new Redactor(repository.programEnv).text(formatFeedback(unusedPrompts));
  // An amended follow-up takes the place of the one that it amends.
  const amended = chain.recent.find(({ record }) => record === chain.reopened)?.commit;
  const rewritten = await rewrittenLines(open, { commits: unpushed.slice(firstRecorded), changes });
  for (const [earlierCommit, files] of rewritten) {
    const id = recordOfCommit.get(earlierCommit);
    if (!id) continue;
    const paths = new Set(files.map(({ path }) => path));
    const patch = await buildRecordPatch(objects, changes.filter(({ path }) => paths.has(path)));
    const updated = await updateRecord(`${folder}/${id}`, (record) => {
      const { meta, analysis } = record;
      const others = meta.follow_ups.filter((other) => other.commit !== commit.oid && other.commit !== amended);
      meta.follow_ups = [...others, { commit: commit.oid, files }];
      meta.updated_at = new Date().toISOString();
      // A record that counts corrections is analysed again once it has followed this commit, and has found some.
      if (!meta.corrections) record.analysis = freshAnalysis(meta, analysis.calls);
      const names = followUpFiles(commit.oid);
      return { [names.patch]: patch.bytes, [names.feedback]: feedback || undefined };
    });
    if (updated) open.settled.push(updated);
  }
  // An amend after a rebase leaves a copy of the commit that it rewrote.
  for (const entry of chain.recent) {
    if (entry.commit === chain.base && !commit.parents.includes(chain.base)) entry.commit = commit.oid;
  }
}

/** For each of `commits`: how many of its lines `changes` remove, and how many take their place. */
async function rewrittenLines(
  { repository, objects }: OpenChain,
  { commits, changes }: { commits: readonly Commit[]; changes: readonly Change[] },
): Promise<Map<string, FileTallies>> {
  const changesPerCommit = await changesOfEach(repository, commits);
  const earlierByPath = Map.groupBy(
    commits.flatMap(({ oid }, index) => (changesPerCommit[index] ?? []).map((change) => ({ ...change, commit: oid }))),
    ({ path }) => path,
  );
  const touched = (await underOldNames(objects, changes)).flatMap((change) => {
    const earlier = earlierByPath.get(change.path);
    return change.from && earlier ? { ...change, earlier } : [];
  });
  const [weaves, hunks] = await Promise.all([
    weaveAll(objects, touched.map(({ earlier }) => [earlier[0]?.from ?? null, ...earlier.map(({ to }) => to)])),
    hunksBetween(objects, touched.map(({ from, to }) => [from, to])),
  ]);

  const talliesByCommit = new Map<string, FileTallies>();
  const tallyOf = (commit: string, path: string) => {
    const files = talliesByCommit.get(commit) ?? [];
    talliesByCommit.set(commit, files);
    const last = files.at(-1);
    if (last?.path === path) return last;
    const tally = { path, added: 0, removed: 0 };
    files.push(tally);
    return tally;
  };
  for (const [index, { path, earlier }] of touched.entries()) {
    const currentLines = weaves[index]?.filter(({ removedIn }) => removedIn === NEVER) ?? [];
    // A line that is older than all of `commits` has no entry in `earlier`, and counts for none of them.
    const commitOfLine = currentLines.map(({ addedIn }) => earlier[addedIn - 1]?.commit);
    for (const { at, removed, added } of hunks[index] ?? []) {
      for (const [commit, lines] of Map.groupBy(commitOfLine.slice(at, at + removed), (commit) => commit)) {
        if (!commit) continue;
        const tally = tallyOf(commit, path);
        tally.removed += lines.length;
        tally.added += Math.floor(added * lines.length / removed);
      }
    }
  }
  return talliesByCommit;
}

/** Pairs up renames, and puts each change under the name that its file had before. */
async function underOldNames(objects: ObjectStore, changes: readonly Change[]): Promise<Change[]> {
  const [files = []] = await diffLines(objects, [changes]);
  return files.map(({ path, oldPath, from, to }) => ({ path: oldPath ?? path, from, to }));
}
