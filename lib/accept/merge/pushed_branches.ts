// Reads what git tells a pre-push hook, and finds what each pushed branch would bring to the default branch.

import { loadConfig } from "../../config/load.ts";
import { Failure } from "../../failure.ts";
import { isAncestor, mergeBase, resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { findBranches } from "../../snapshot/default_branch.ts";
import type { Workspace } from "../../snapshot/workspace.ts";

/** The local ref comes first. It is whatever was typed, so it may hold spaces, as `main@{1 day ago}` does. */
const UPDATE_LINE = /^(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$/;
const NO_OBJECT = /^0+$/;
const BRANCH_PREFIX = "refs/heads/";

/** A ref that a push would set on the remote. */
export interface RefUpdate {
  ref: string;
  /** The local ref, or the revision that was typed. */
  source: string;
  /** Null for a new ref. */
  from: string | null;
  /** Null for a deletion. */
  to: string | null;
}

export interface PushedBranch {
  /** Its name on the remote. */
  name: string;
  /** What names the commit in this clone. */
  revision: string;
  commit: string;
  /** The default branch as a remote has it. Undefined if no remote has one that shares history with the commit. */
  base: string | undefined;
}

export function readRefUpdates(input: string): RefUpdate[] {
  return input.split(/\r?\n/).filter(Boolean).map((line) => {
    const [, source, to, ref, from] = UPDATE_LINE.exec(line) ?? [];
    if (!source || !to || !ref || !from) {
      const hint =
        'Hand this command the standard input that git gives the hook, as "rereview init --hook pre-push" does';
      throw new Failure("usage", `Git gives a pre-push hook no such line: ${line.slice(0, 200)}`, hint);
    }
    return { ref, source, from: NO_OBJECT.test(from) ? null : from, to: NO_OBJECT.test(to) ? null : to };
  });
}

/** Leaves out tags, notes and deletions. */
export async function pushedBranches(
  workspace: Workspace,
  updates: readonly RefUpdate[],
  remote: string,
): Promise<PushedBranch[]> {
  const { repository } = workspace;
  const branches = updates.flatMap(({ to, ...update }) =>
    to && update.ref.startsWith(BRANCH_PREFIX) ? [{ ...update, commit: to }] : []
  );
  if (branches.length === 0) return [];

  // What is pushed is judged by its commits, so a config that is broken on the disk must not stop it.
  const config = await loadConfig(repository.root).catch(() => undefined);
  const hints = { settings: await workspace.settings, declared: config?.values.default_branch };
  const { defaultName, remote: usualRemote = remote } = await findBranches(repository, hints);
  // The local default branch is no base: it may hold commits that nobody has reviewed or pushed.
  const remotes = defaultName ? [...new Set(["upstream", usualRemote, remote])] : [];
  let tracked = remotes.map((name) => `refs/remotes/${name}/${defaultName}`);
  // Nor is a fork's, for a push to the repository that it was forked from.
  const upstream = `refs/remotes/upstream/${defaultName}`;
  if (remote === "upstream" && await resolveCommit(repository, upstream)) tracked = [upstream];

  const pushed: PushedBranch[] = [];
  for (const { ref, source, from, commit } of branches) {
    const name = shortName(ref);
    const isDefault = name === (defaultName ?? name);
    const base = await nearestBase(repository, commit, isDefault && from ? [...tracked, from] : tracked);
    pushed.push({ name, revision: shortName(source), commit, base });
  }
  return pushed;
}

function shortName(ref: string): string {
  return ref.startsWith(BRANCH_PREFIX) ? ref.slice(BRANCH_PREFIX.length) : ref;
}

/** Any of the candidates may be missing or behind, as a fork's default branch often is. */
async function nearestBase(
  repository: Repository,
  commit: string,
  candidates: readonly string[],
): Promise<string | undefined> {
  const tips = await Promise.all(candidates.map((name) => resolveCommit(repository, name)));
  const present = candidates.filter((_, at) => tips[at]);
  if (present.length === 0) return undefined;
  const fork = await mergeBase(repository, commit, present);
  // A shallow clone may only lack the shared history. Verifying then says how to fetch it.
  if (!fork) return repository.shallow ? present[0] : undefined;
  for (const name of present) {
    if (await isAncestor(repository, fork, name)) return name;
  }
  return undefined;
}
