// An agent often commits before anyone has read its work. What a later commit rewrites of that is its rework too.

import { hunksBetween } from "../../git/hunks.ts";
import { diffLines } from "../../git/line_diff.ts";
import { changesOfEach, type Commit, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Change } from "../../git/version.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import { Redactor } from "../../store/redaction.ts";
import type { OpenChain } from "./open_chain.ts";
import { formatFeedback } from "../records/compose_record.ts";
import { freshAnalysis, patchOf, recordsFolder, updateRecord } from "../records/record_store.ts";
import { NEVER, weaveAll } from "../lines/weave.ts";

const UNPUSHED_READ = 100;

type FileTallies = RecordMeta["follow_ups"][number]["files"];

export function followUpFiles(commit: string): { patch: string; feedback: string } {
  return { patch: `follow-up-${commit.slice(0, 12)}.patch`, feedback: `follow-up-${commit.slice(0, 12)}.md` };
}

export async function recordFollowUps(
  open: OpenChain,
  { commit, changes }: { commit: Commit; changes: readonly Change[] },
): Promise<void> {
  const { chain, repository, objects, home } = open;
  const recent = new Map(
    chain.recent.filter(({ record }) => record !== chain.reopened).map(({ commit, record }) => [commit, record]),
  );
  if (recent.size === 0 || !chain.base || changes.every(({ from }) => !from)) return;
  const unpushed =
    (await readLog(repository, ["--first-parent", `--max-count=${UNPUSHED_READ}`, chain.base, "--not", "--remotes"]))
      .reverse();
  const start = unpushed.findIndex(({ oid }) => recent.has(oid));
  if (start < 0) return;
  const folder = await recordsFolder(home, chain.common_dir);
  const feedback = new Redactor(repository.programEnv).text(
    formatFeedback(chain.prompts.filter(({ record }) => !record)),
  );
  // An amended follow-up takes the place of the one that it amends.
  const amended = chain.recent.find(({ record }) => record === chain.reopened)?.commit;
  for (const [earlier, files] of await rewrittenLines(open, { commits: unpushed.slice(start), changes })) {
    if (!recent.has(earlier)) continue;
    const paths = new Set(files.map(({ path }) => path));
    const { bytes } = await patchOf(objects, changes.filter(({ path }) => paths.has(path)));
    const record = await updateRecord(`${folder}/${recent.get(earlier)}`, (record) => {
      const { meta, analysis } = record;
      meta.follow_ups = [
        ...meta.follow_ups.filter((other) => other.commit !== commit.oid && other.commit !== amended),
        { commit: commit.oid, files },
      ];
      meta.updated_at = new Date().toISOString();
      record.analysis = freshAnalysis(meta, analysis.calls);
      const names = followUpFiles(commit.oid);
      return { [names.patch]: bytes, [names.feedback]: feedback || undefined };
    });
    if (record) open.settled.push(record);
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
  const earlier = Map.groupBy(
    (await changesOfEach(repository, commits)).flatMap((some, at) =>
      some.map((change) => ({ ...change, commit: commits[at]!.oid }))
    ),
    ({ path }) => path,
  );
  const pairs = await renamesPaired(objects, changes);
  const touched = pairs.filter(({ path, from }) => from && earlier.has(path));
  const [weaves, hunks] = await Promise.all([
    weaveAll(
      objects,
      touched.map(({ path }) => [earlier.get(path)![0]!.from, ...earlier.get(path)!.map(({ to }) => to)]),
    ),
    hunksBetween(objects, touched.map(({ from, to }) => [from, to])),
  ]);
  const found = new Map<string, FileTallies>();
  for (const [position, { path }] of touched.entries()) {
    const authors = weaves[position]?.filter(({ removedIn: removedIn }) =>
      removedIn === NEVER
    ).map(({ addedIn: addedIn }) => earlier.get(path)![addedIn - 1]?.commit) ?? [];
    for (const { at, removed, added } of hunks[position] ?? []) {
      const shares = Map.groupBy(authors.slice(at, at + removed), (commit) =>
        commit);
      for (const [commit, { length }] of shares) {
        if (!commit) continue;
        const files = found.get(commit) ?? found.set(commit, []).get(commit)!;
        if (files.at(-1)?.path !== path) files.push({ path, added: 0, removed: 0 });
        files.at(-1)!.removed += length;
        files.at(-1)!.added += Math.floor(added * length / removed);
      }
    }
  }
  return found;
}

/** Each change under the name that its file had before. */
async function renamesPaired(objects: ObjectStore, changes: readonly Change[]): Promise<Change[]> {
  const [files = []] = await diffLines(objects, [changes]);
  return files.map(({ path, oldPath, from, to }) => ({ path: oldPath ?? path, from, to }));
}

/** Points the latest records at the copies that a rebase made of their commits. */
export async function followRebase({ chain, repository, home }: OpenChain, head: string): Promise<void> {
  if (chain.recent.length === 0 || !chain.head) return;
  const side = (range: string) => readLog(repository, [`--max-count=${5 * UNPUSHED_READ}`, range]);
  const [gone, come] = await Promise.all([side(`${head}..${chain.head}`), side(`${chain.head}..${head}`)]);
  for (const entry of chain.recent) {
    const original = gone.find(({ oid }) => oid === entry.commit);
    const copy = come.find(({ authorship, subject }) =>
      authorship === original?.authorship && subject === original.subject
    );
    if (!copy) continue;
    entry.commit = copy.oid;
    await updateRecord(
      `${await recordsFolder(home, chain.common_dir)}/${entry.record}`,
      ({ meta }) => void (meta.rebased_to = copy.oid),
    );
  }
}
