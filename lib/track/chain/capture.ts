// Takes a snapshot: each file that has changed since the last one gets an edit, with the actor who made it.

import { inspectPath } from "../../disk.ts";
import { sameVersion, type Version } from "../../git/version.ts";
import type { Chain, Edit, FileHistory } from "../../store/formats/chain.ts";
import { hasAgentWork, hasEdits, historiesByPath, latestVersion } from "../lines/file_history.ts";
import { currentEditor, currentWriter } from "./actors.ts";
import { type ChangedContent, contentKey, versionIn } from "./content.ts";
import type { OpenChain } from "./open_chain.ts";

/** Returns who made a given new version of a file. */
export function authorFinder(
  { chain, inDoubt }: OpenChain,
): (file: FileHistory, to: Version | null) => Pick<Edit, "actor" | "writer"> {
  const editorOf = currentEditor(chain);
  const writer = currentWriter(chain);
  const seenBefore = new Set([...chain.recent, chain.stashed].flatMap(({ content }) => content));
  const leftOut = new Set(chain.left_out);
  return (file, to) => {
    // A squash merge, a checkout of one file or an old stash brings in earlier work, which must not count again.
    if (!hasAgentWork(file) && seenBefore.has(contentKey(file.path, to))) return { actor: "before" };
    const editor = editorOf(file);
    const isUncertain = inDoubt.has(file.path) || leftOut.has(file.path);
    if (editor !== "before" && isUncertain) return { actor: "unknown" };
    return writer && editor !== "auto_fix" ? { actor: editor, writer } : { actor: editor };
  };
}

/** The chain's histories, and an empty one for each other path that `content` changes. */
export function historiesFor(chain: Chain, content: ChangedContent): FileHistory[] {
  const files = historiesByPath(chain.tracks);
  for (const { path, from } of content.changes.values()) {
    if (!files.has(path)) files.set(path, { path, base: from, edits: [] });
  }
  return [...files.values()];
}

/** Adds a snapshot to the chain, if `content` differs from the last. */
export function captureSnapshot(open: OpenChain, content: ChangedContent): void {
  const { chain, repository } = open;
  const files = historiesFor(chain, content);
  const authorOf = authorFinder(open);
  const step = chain.step + 1;
  for (const file of files) {
    const to = versionIn(content, file);
    if (content.unseen.has(file.path) || sameVersion(to, latestVersion(file))) continue;
    // A new file that git has begun to ignore was never meant for the commit.
    const isUnlisted = !file.base && !content.changes.has(file.path);
    if (isUnlisted && inspectPath(`${repository.root}/${file.path}`)?.isFile) {
      file.edits = [];
      open.rewritten = true;
      continue;
    }
    file.edits.push({ step, ...authorOf(file, to), to });
    chain.step = step;
  }
  if (chain.step === step) noteChangeInOpenTurns(chain);
  chain.tracks = files.filter(hasEdits);
  open.inDoubt.clear();
}

/** The guard holds only a session that changed something, so it needs to know which one did. */
function noteChangeInOpenTurns({ sessions }: Chain): void {
  const editing = sessions.filter(({ turn }) => turn);
  for (const session of editing) {
    session.changed = true;
    if (editing.length > 1) session.in_doubt = true;
  }
}
