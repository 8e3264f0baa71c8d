// Work that is thrown away reaches no commit, and so gets a record of its own before the chain forgets it.

import { diffLines } from "../../git/line_diff.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, sameVersion, type Version } from "../../git/version.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { hasAgentWork, isUncommitted, latestVersion } from "../lines/file_history.ts";
import { changesSurvive } from "../lines/rebase.ts";
import { composeDiscardedRecord } from "../records/compose_record.ts";
import type { OpenChain } from "./open_chain.ts";
import { readOtherBranches } from "./other_branches.ts";

const DISCARDED_REMEMBERED = 100;

/** A history that does not end at its base was cut off where no snapshot saw it, as by a hard reset. */
export async function recordDiscarded(open: OpenChain, files: readonly FileHistory[]): Promise<void> {
  const { chain, objects, home, repository, workspace } = open;
  // The lines of a commit that was taken back have a record already, which finds that no branch holds them.
  if (chain.reopened) return;
  const written = await withoutCommittedElsewhere(open, files.filter(hasAgentWork));
  if (written.length === 0) return;
  const histories = written.map((file): FileHistory =>
    isUncommitted(file)
      ? { ...file, edits: [...file.edits, { step: chain.step + 1, actor: "hand_edit", to: file.base }] }
      : file
  );
  const firstStep = written.reduce((least, { edits }) => Math.min(least, edits[0]?.step ?? least), Infinity);
  const unused = chain.prompts.filter(({ record }) => !record);
  const task = unused.filter(({ step }) => step < firstStep);
  const record = await composeDiscardedRecord(objects, {
    home,
    root: chain.root,
    branch: chain.branch,
    base: chain.base,
    agents: [...new Set(chain.sessions.map(({ agent }) => agent))],
    source: "hooks",
    person: repository.programEnv.GIT_AUTHOR_EMAIL ?? (await workspace.settings).get("user.email") ?? null,
    at: new Date(),
    histories,
    task,
    feedback: unused.filter(({ step }) => step >= firstStep),
    prompts: chain.prompts,
  });
  if (!record) return;
  open.settled.push(record);
  open.rewritten = true;
  chain.discarded = [...chain.discarded, record.meta.id].slice(-DISCARDED_REMEMBERED);
}

async function withoutCommittedElsewhere(open: OpenChain, files: FileHistory[]): Promise<FileHistory[]> {
  const { head } = open.chain;
  if (files.length === 0 || !head) return files;
  const isOnBranch = await readOtherBranches(open, { files, apartFrom: head });
  return files.filter(({ path, base, edits }) => {
    const last = edits.findLast(({ to }) => to && !sameVersion(to, base));
    return !last || !isOnBranch(path, last.to);
  });
}

/** When all of the agent's work has been undone, the next turn starts afresh, and reworks nothing. */
export async function dropUndoneWork(open: OpenChain, { byHandOnly }: { byHandOnly: boolean }): Promise<void> {
  const { chain } = open;
  const written = chain.tracks.filter(hasAgentWork);
  const isUndone = (file: FileHistory) =>
    !isUncommitted(file) && (!byHandOnly || file.edits.at(-1)?.actor === "hand_edit");
  if (written.length === 0 || !written.every(isUndone)) return;
  if (await livesOnElsewhere(open)) return;
  await recordDiscarded(open, written);
  chain.tracks = chain.tracks.filter(isUncommitted).map((file) => ({
    ...file,
    edits: file.edits.slice(-1).map(({ step, to }) => ({ step, to, actor: "before" })),
  }));
  open.rewritten = true;
}

/** A file of the agent's that was renamed looks undone too. */
async function livesOnElsewhere({ chain, objects }: OpenChain): Promise<boolean> {
  return chain.tracks.some(isUncommitted) && await holdsAgentWork(objects, chain.tracks);
}

/** True if these histories change a file that the agent worked on, under that name or another. */
export async function holdsAgentWork(objects: ObjectStore, files: readonly FileHistory[]): Promise<boolean> {
  const written = files.filter(hasAgentWork);
  if (written.length === 0) return false;
  if (written.some(isUncommitted)) return true;
  // All of the agent's files are as they were at the base, but a new one may live on under another name.
  const deletions = written.filter(({ base }) => !base).map(({ path, edits }): Change => ({
    path,
    from: edits.findLast(({ to }) => to)?.to ?? null,
    to: null,
  }));
  const additions = files
    .filter((file) => !file.base && latestVersion(file))
    .map((file): Change => ({ path: file.path, from: null, to: latestVersion(file) }));
  const [paired = []] = await diffLines(objects, [[...deletions, ...additions]]);
  return paired.some(({ oldPath }) => oldPath !== undefined);
}

/** Records those of `lost` whose edits are not to be found in `now`, the version that the file has from here on. */
export async function recordUnlessKept(
  open: OpenChain,
  lost: readonly { file: FileHistory; now: Version | null }[],
): Promise<void> {
  const written = lost.filter(({ file }) => hasAgentWork(file));
  if (written.length === 0) return;
  const isKept = await changesSurvive(
    open.objects,
    written.map(({ file, now }) => ({ from: file.base, to: latestVersion(file), now })),
  );
  const gone = written.filter(({ file }, index) => !isKept[index] || !isUncommitted(file));
  await recordDiscarded(open, gone.map(({ file }) => file));
}
