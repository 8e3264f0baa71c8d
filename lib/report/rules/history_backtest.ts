// Tries a pattern on the latest commits, which a repository has before it has any record.

import { matchAny } from "../../config/glob.ts";
import { matchingLines } from "../../config/pattern.ts";
import { Failure } from "../../failure.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type PatchLine, patchLines, type PatternUse } from "./archive.ts";

const COMMITS_TRIED = 500;
const EXAMPLES = 3;
/** A commit with a larger patch is an import of others' code or data, and is left out. */
const LARGEST_PATCH = 4_000_000;
/** Each match under a deadline costs a millisecond or so, so commits are matched this many lines at a time. */
const LINES_AT_ONCE = 50_000;

export interface HistoryBacktest {
  /** How many commits it was tried on. */
  commits: number;
  /** How many of them add a matching line, and so would have been stopped. */
  fires_on: number;
  /** How many of them take out more matching lines than they add. */
  removed_in: number;
  /** The latest lines that it fires on. */
  examples: (PatchLine & { commit: string })[];
  /** The commits that are too large, or whose content a partial clone lacks. */
  left_out: number;
}

/** Undefined when the pattern is too slow. */
export async function backtestOnHistory(
  store: ObjectStore,
  { pattern, paths = ["**"] }: PatternUse,
): Promise<HistoryBacktest | undefined> {
  const applies = matchAny(paths);
  const result: HistoryBacktest = { commits: 0, fires_on: 0, removed_in: 0, examples: [], left_out: 0 };
  let waiting: { commit: string; added: PatchLine[]; removed: PatchLine[] }[] = [];
  let waitingLines = 0;
  let isTooSlow = false;
  const matchWaiting = () => {
    const texts = waiting.flatMap(({ added, removed }) => [...added, ...removed]).map(({ text }) => text);
    const hits = matchingLines(pattern, new Set(texts));
    if (!hits) isTooSlow = true;
    for (const { commit, added, removed } of waiting) {
      const caught = added.filter(({ text }) => hits?.has(text));
      result.commits++;
      if (caught[0] && result.examples.length < EXAMPLES) result.examples.push({ commit, ...caught[0] });
      if (caught.length > 0) result.fires_on++;
      if (removed.filter(({ text }) => hits?.has(text)).length > caught.length) result.removed_in++;
    }
    waiting = [];
    waitingLines = 0;
  };
  const commits = await latestCommits(store);
  await forEachPatch(store, commits, (commit, patch) => {
    if (isTooSlow) return;
    const lines = patchLines(patch);
    const added = lines.added.filter(({ path }) => applies(path));
    const removed = lines.removed.filter(({ path }) => applies(path));
    waiting.push({ commit, added, removed });
    waitingLines += added.length + removed.length;
    if (waitingLines > LINES_AT_ONCE) matchWaiting();
  });
  if (!isTooSlow) matchWaiting();
  return isTooSlow ? undefined : { ...result, left_out: commits.length - result.commits };
}

/** Newest first. The oldest commit of a shallow clone has nothing to be compared with. */
async function latestCommits({ repository: { git, head, shallow } }: ObjectStore): Promise<string[]> {
  if (!head) return [];
  const selection = [`--max-count=${COMMITS_TRIED}`, "--no-merges", `--min-parents=${shallow ? 1 : 0}`];
  return (await git.text(["rev-list", ...selection, head, "--"])).split("\n").filter(Boolean);
}

/** It runs in the private store, where no setting hides a line and a partial clone fetches nothing. */
async function forEachPatch(
  { reader }: ObjectStore,
  commits: readonly string[],
  visit: (commit: string, patch: string) => void,
): Promise<void> {
  if (commits.length === 0) return;
  const wanted = new Set(commits);
  const decoder = new TextDecoder();
  let commit: string | undefined;
  let patch = "";
  let unfinishedLine = "";
  const finishCommit = () => {
    if (commit && patch.length <= LARGEST_PATCH) visit(commit, patch);
    patch = "";
  };
  const onChunk = (chunk: Uint8Array) => {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) {
      if (wanted.has(line)) {
        finishCommit();
        commit = line;
      } else if (patch.length <= LARGEST_PATCH) patch += `${line}\n`;
    }
  };
  const args = ["diff-tree", "--stdin", "--always", "--root", "-r", "--patch", "--unified=0", "--find-renames"];
  try {
    await reader.stream(args, { stdin: `${commits.join("\n")}\n`, onChunk });
    finishCommit();
  } catch (error) {
    // Git stops at the first blob that the clone lacks. The commits from there on are counted as left out.
    if (!(error instanceof Failure)) throw error;
  }
}
