// Finds the branch, other than the default, that a branch tracks or plainly starts from.
//
// Sharing commits proves nothing, since a backup, a branch made from this one and its own remote copy all do. So a
// candidate needs a second sign, and must hold no commit that was made on this branch.

import { commitsAbove } from "../git/commit_graph.ts";
import { listRefs, type Ref } from "../git/history.ts";
import { type Commit, readLog } from "../git/log.ts";
import type { Repository } from "../git/repository.ts";
import { remotesIn, shortName } from "./default_branch.ts";
import type { Workspace } from "./workspace.ts";

/** Names of branches that others are made from. */
const LONG_LIVED = /^(main|master|trunk|dev|devel|develop|development|next|staging|(releases?|stable)([/-].*)?)$/;

export interface ParentBranch {
  name: string;
  isTracked: boolean;
  /** How many first-parent commits since the base it holds. */
  commitCount: number;
}

export interface ParentRequest {
  branch: string;
  defaultName: string | undefined;
  base: string;
  /** The branch's first-parent commits since the base, newest first. */
  line: Promise<Commit[]>;
}

export async function findParentBranch(
  { repository, settings }: Workspace,
  { branch, defaultName, base, ...request }: ParentRequest,
): Promise<ParentBranch | undefined> {
  const ownRef = `refs/heads/${branch}`;
  const [line, reflog] = await Promise.all([request.line, readLog(repository, ["--walk-reflogs", ownRef])]);
  const madeHere = new Set(reflog.filter(isOwnWork).map(({ oid }) => oid));
  const depths = new Map(line.map(({ oid }, at) => [oid, line.length - at]));
  // Most branches end here: their first commit was made on them.
  if (madeHere.has(line.at(-1)?.oid ?? "")) return undefined;

  const [refs, origin] = await Promise.all([
    listRefs(repository, ["refs/remotes/", "refs/heads/"]),
    createdFrom(repository, branch, reflog),
  ]);
  const remotes = remotesIn(await settings);
  const upstream = refs.find(({ name }) => name === ownRef)?.upstream;
  const excluded = new Set([branch, defaultName, ...formerNames(reflog)]);
  const isCandidate = ({ name, oid, target }: Ref): boolean => {
    const bareName = withoutRemote(name, remotes);
    if (target || excluded.has(bareName)) return false;
    if (name === upstream || origin === name || origin === shortName(name) || origin === bareName) return true;
    // A long-lived branch shares its commits with all that were made from it, or merged into it.
    if (LONG_LIVED.test(branch)) return false;
    // A branch at the same commit may as well have been made from this one.
    return LONG_LIVED.test(bareName) || (depths.has(oid) && oid !== line[0]?.oid);
  };
  const candidates = refs.filter(isCandidate);
  if (candidates.length === 0) return undefined;

  // For each commit, how much of the line it holds. One that holds this branch's own work is out.
  const held = new Map<string, number>();
  for (const { oid, parents } of await commitsAbove(repository, base, candidates.map(({ oid }) => oid))) {
    const own = madeHere.has(oid) ? Infinity : depths.get(oid) ?? 0;
    held.set(oid, Math.max(own, ...parents.map((parent) => held.get(parent) ?? 0)));
  }
  const found = candidates
    .map(({ name, oid }) => ({ name: shortName(name), isTracked: name === upstream, commitCount: held.get(oid) ?? 0 }))
    .filter(({ commitCount }) => commitCount > 0 && commitCount !== Infinity);
  const isOrigin = ({ name }: ParentBranch) => Number(name === origin);
  found.sort((a, b) => b.commitCount - a.commitCount || isOrigin(b) - isOrigin(a));
  return found.find(({ isTracked }) => isTracked) ?? found[0];
}

/** A rebase with nothing to replay ends on the commit that it was told to go onto. */
function isOwnWork({ oid, action }: Commit): boolean {
  if (/^(commit|cherry-pick|revert|am)\b/.test(action)) return true;
  return /^(rebase|pull)\b.*\(finish\): /.test(action) && !action.endsWith(oid);
}

function formerNames(reflog: readonly Commit[]): string[] {
  return reflog.flatMap(({ action }) => /^branch: renamed refs\/heads\/(\S+) to /i.exec(action)?.[1] ?? []);
}

/** The name that the branch was made from, as it was typed or checked out then. */
async function createdFrom(
  repository: Repository,
  branch: string,
  reflog: readonly Commit[],
): Promise<string | undefined> {
  const creation = reflog.at(-1);
  const start = /^branch: Created from (\S+)$/.exec(creation?.action ?? "")?.[1];
  if (start !== "HEAD") return start;
  const switches = await readLog(repository, [
    "--walk-reflogs",
    "--fixed-strings",
    `--grep-reflog= to ${branch}`,
    "HEAD",
  ]);
  const first = switches.findLast(({ oid, action }) => oid === creation?.oid && action.endsWith(` to ${branch}`));
  return /^checkout: moving from (\S+) to /.exec(first?.action ?? "")?.[1];
}

function withoutRemote(ref: string, remotes: readonly string[]): string {
  if (!ref.startsWith("refs/remotes/")) return shortName(ref);
  const name = shortName(ref);
  // A remote's name may have a slash, and a remote that was removed may have left its refs.
  const remote = remotes.find((remote) => name.startsWith(`${remote}/`));
  return name.slice((remote?.length ?? name.indexOf("/")) + 1);
}
