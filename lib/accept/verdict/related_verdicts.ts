// Tells the verdicts on earlier versions of some work from those on other work, where no branch says which is which.

import { loadConfig } from "../../config/load.ts";
import { listTree, mergeBase } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import type { Version } from "../../git/version.ts";
import { findBranches } from "../../snapshot/default_branch.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { changesOfCommits } from "../commit_changes.ts";
import { differences, type Files, hashesOf, withChanges, withoutCharter } from "./content.ts";

const COMMITS_SEARCHED = 100;

/**
 * The first of `verdicts` on work that `files` carry on: a file as it was judged is in their change since the default
 * branch, or in one of that change's commits. `tip` is their commit, or the one under them.
 */
export async function firstRelatedVerdict(
  workspace: Workspace,
  verdicts: readonly Verdict[],
  { files, tip }: { files: Files; tip: string | null },
): Promise<Verdict | undefined> {
  const [newest] = verdicts;
  if (!newest) return undefined;
  const { repository } = workspace;
  const fork = tip && await forkFromDefaultBranch(workspace, tip);
  const versions = [
    ...differences(await listTree(repository, fork), files),
    ...tip ? await versionsCommitted(repository, fork, tip) : [],
  ];
  const held = new Set(versions.map(keyOf));
  const related = verdicts.find(({ covers }) =>
    covers.changes.some((change) => change[0] !== covers.charter_file?.path && held.has(keyOf(change)))
  );
  if (related || !repository.shallow || fork) return related;

  // Without history, the only sign that is left is a scope that differs from what was judged in the judged files alone.
  const { covers } = newest;
  const restored = withChanges(withoutCharter(files, covers.charter_file), covers.changes);
  return (await hashesOf(restored, covers.scope)).inside === covers.inside ? newest : undefined;
}

function keyOf([path, version]: readonly [string, Version | null]): string {
  return `${version?.oid} ${path}`;
}

/** Null where there is no default branch, and on it, since it carries on whatever was merged into it. */
async function forkFromDefaultBranch(workspace: Workspace, tip: string): Promise<string | null> {
  const { repository } = workspace;
  const config = await loadConfig(repository.root).catch(() => undefined);
  const hints = { settings: await workspace.settings, declared: config?.values.default_branch };
  const { reference, defaultName } = await findBranches(repository, hints);
  if (repository.branch !== defaultName) {
    return reference?.source === "default-branch" ? await mergeBase(repository, tip, reference.tips) : null;
  }
  return repository.head && tip !== repository.head ? await mergeBase(repository, tip, [repository.head]) : null;
}

async function versionsCommitted(
  repository: Repository,
  after: string | null,
  tip: string,
): Promise<[string, Version | null][]> {
  const range = after ? `${after}..${tip}` : tip;
  const listed = await repository.git.text(["rev-list", `--max-count=${COMMITS_SEARCHED}`, range, "--"]);
  const changes = await changesOfCommits(repository, listed.split("\n").filter(Boolean));
  return changes.map(({ path, to }) => [path, to]);
}
