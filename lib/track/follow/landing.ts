// Finds where the default branch took a record's work, and which commits came before that.

import type { Commit } from "../../git/log.ts";
import type { CommitGraph } from "./commit_graph.ts";

/** With no remote, nothing marks the end of work that is committed straight to the default branch. */
const UNPUSHED_SECONDS = 24 * 3600;

export interface Work {
  commit: Commit;
  branch: string | null;
  /** The commit, its copies, and all that descend from them. */
  holders: ReadonlySet<string>;
  /** The commit and its copies, but for squashes. */
  ownCommits: ReadonlySet<string>;
  /** The tips that it had when it was last followed. */
  earlierTips: readonly string[];
}

export interface Landing {
  /** The last commit of the work on the default branch. Undefined while there may be more. */
  last: Commit | undefined;
  isBefore(commit: Commit): boolean;
}

/** Work that was committed on the default branch itself is taken when it is pushed. */
export function defaultRefsFor({ tips }: CommitGraph, branch: string | null): string[] {
  const awaitsPush = branch === tips.defaultName && tips.remoteDefault.length > 0;
  return awaitsPush ? tips.remoteDefault : [...tips.remoteDefault, ...tips.localDefault];
}

/** The oldest commit of the default branch's own line that holds the work. */
export function firstOnDefault(
  graph: CommitGraph,
  { branch, holders }: Pick<Work, "branch" | "holders">,
): Commit | undefined {
  const firsts = defaultRefsFor(graph, branch).map((ref) =>
    graph.firstParents(ref).find(({ oid }) => holders.has(oid))
  );
  return graph.commits.find((commit) => firsts.includes(commit));
}

export async function findLanding(graph: CommitGraph, work: Work): Promise<Landing> {
  const { tips } = graph;
  const first = firstOnDefault(graph, work);
  if (!first) return { last: undefined, isBefore: () => true };
  if (work.branch === tips.defaultName && tips.remoteDefault.length === 0) {
    const end = work.commit.committedAt + UNPUSHED_SECONDS;
    const isBefore = ({ committedAt }: Commit) => committedAt <= end;
    const line = tips.localDefault.flatMap((ref) => graph.firstParents(ref));
    return { last: Date.now() / 1000 > end ? line.findLast(isBefore) : undefined, isBefore };
  }
  const last = work.ownCommits.has(first.oid) ? await endOfFastForward(graph, work, first) : first;
  const [earlier, later] = [graph.ancestors(last.oid), graph.descendants([last.oid])];
  return {
    last,
    isBefore: ({ oid, committedAt }) => earlier.has(oid) || (!later.has(oid) && committedAt <= last.committedAt),
  };
}

/** No merge commit marks where the work ends, so the reflog or the branch has to say. */
async function endOfFastForward(graph: CommitGraph, work: Work, first: Commit): Promise<Commit> {
  const refs = defaultRefsFor(graph, work.branch);
  const reflogs = await Promise.all(refs.map((ref) => graph.reflog(ref)));
  const arrivals = reflogs.flatMap((entries) => entries.findLast(({ oid }) => work.holders.has(oid)) ?? []);
  const arrival = graph.commits.find(({ oid }) => arrivals.some((entry) => entry.oid === oid));
  if (!arrival) return first;
  // A fetch can bring the work together with what was done after it, but a push or a merge made here brings only it.
  const isMadeHere = ({ action }: Commit) =>
    /^(update by push|merge (?!(origin|upstream)\/|@|FETCH_HEAD))/.test(action);
  if (arrivals.some((entry) => entry.oid === arrival.oid && isMadeHere(entry))) return arrival;

  const [arrived, afterFirst] = [graph.ancestors(arrival.oid), graph.descendants([first.oid])];
  const ofBranch = [...graph.tips.byName].filter(([name]) => name.endsWith(`/${work.branch}`) && !refs.includes(name));
  const branchTips = new Set([...ofBranch.map(([, oid]) => oid), ...work.earlierTips]);
  // A host that rebases a branch to merge it commits all of the copies at one time.
  const isRebasedWithFirst = ({ committedAt, committerEmail, authorship }: Commit) =>
    committedAt === first.committedAt && committerEmail === first.committerEmail &&
    !authorship.startsWith(`${committedAt} `);
  return graph.commits.findLast((commit) =>
    arrived.has(commit.oid) && afterFirst.has(commit.oid) && (branchTips.has(commit.oid) || isRebasedWithFirst(commit))
  ) ?? first;
}
