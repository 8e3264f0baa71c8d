// Tells what a pre-commit hook changed from what was staged. Our line at the top of that hook notes the staged tree.

import { isFile, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { committedChanges } from "../../git/history.ts";
import type { Commit } from "../../git/log.ts";
import type { Repository } from "../../git/repository.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import { historiesByPath } from "../lines/file_history.ts";
import { captureSnapshot } from "./capture.ts";
import type { ChangedContent } from "./content.ts";
import type { OpenChain } from "./open_chain.ts";

/** In the worktree's git folder. It holds the tree, and the author's time of the commit that was being made. */
export const STAGED_NOTE = "rereview-staged";

/** Takes the snapshot of `content` for a commit. What its hooks changed becomes an automatic edit of its own. */
export async function captureCommit(open: OpenChain, commit: Commit, content: ChangedContent): Promise<void> {
  const { chain } = open;
  // Where the worktree has more than was committed, no snapshot can be put between the two.
  const byHook = (await changesByHook(open.repository, commit)).filter(({ path, to }) => {
    const change = content.changes.get(path);
    return !content.unseen.has(path) && (!change || sameVersion(change.to, to));
  });
  if (byHook.length === 0) return captureSnapshot(open, content);

  const known = historiesByPath(chain.tracks);
  const changes = new Map(content.changes);
  for (const { path, from: staged, to } of byHook) {
    const { from } = changes.get(path) ?? { from: known.get(path)?.base ?? to };
    changes.set(path, { path, from, to: staged });
  }
  captureSnapshot(open, { ...content, changes });
  const stagedStep = chain.step;
  captureSnapshot(open, content);
  for (const file of chain.tracks) {
    file.edits = file.edits.map((edit) =>
      edit.step > stagedStep ? { step: edit.step, actor: "auto_fix", to: edit.to, by_hook: true } : edit
    );
  }
}

async function changesByHook(repository: Repository, commit: Commit): Promise<Change[]> {
  const path = `${repository.gitDir}/${STAGED_NOTE}`;
  if (!isFile(path)) return [];
  const [, tree, authoredAt] = /^([0-9a-f]{40,64}) @(\d+) /.exec(Deno.readTextFileSync(path)) ?? [];
  // The note may be of a later commit, or of one that the hook refused.
  if (!tree || !commit.authorship.startsWith(`${authoredAt} `) || commit.oid !== repository.head) return [];
  remove(path);
  try {
    return await committedChanges(repository, tree, commit.oid);
  } catch (error) {
    // Nothing keeps that tree from `git gc`.
    if (error instanceof Failure) return [];
    throw error;
  }
}
