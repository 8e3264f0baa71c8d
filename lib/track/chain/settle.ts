// Settles a commit: what it took of the chain becomes a record, and the rest stays in the chain.

import { committedChanges } from "../../git/history.ts";
import { type Commit, readLog } from "../../git/log.ts";
import { sameVersion } from "../../git/version.ts";
import type { Chain, Edit, FileHistory, Prompt } from "../../store/formats/chain.ts";
import { hasAgentWork, isAgentActor, isByAgent, isUncommitted, latestVersion } from "../lines/file_history.ts";
import { weaveHistories } from "../lines/measure.ts";
import { splitAtCommit, type SplitHistories } from "../lines/split.ts";
import { Trace } from "../lines/trace.ts";
import { composeRecord } from "../records/compose_record.ts";
import { markSuperseded, recordsFolder } from "../records/record_store.ts";
import { writeRemovals } from "../records/removals.ts";
import { authorFinder, historiesFor } from "./capture.ts";
import { changedContent, contentKey, versionIn } from "./content.ts";
import { holdsAgentWork, recordDiscarded } from "./discard.ts";
import { recordFollowUps } from "./follow_up.ts";
import type { OpenChain } from "./open_chain.ts";
import { readOtherBranches } from "./other_branches.ts";

const RECENT_COMMITS = 30;
const RECENT_FILES = 100;

export async function settleCommit(open: OpenChain, commit: Commit): Promise<void> {
  const { chain, repository, objects, home } = open;
  const committed = changedContent(await committedChanges(repository, chain.base, commit.oid));
  const authorOf = authorFinder(open);
  chain.step++;
  const { step, root, branch, base } = chain;
  const committedFiles = historiesFor(chain, committed).map((file) => {
    const to = versionIn(committed, file);
    return { file, edit: { step, ...authorOf(file, to), to } };
  });
  await disownCopiedContent(open, commit, committedFiles);
  const { taken, rest } = await splitAtCommit(objects, committedFiles);
  await recordFollowUps(open, { commit, changes: [...committed.changes.values()] });
  open.rewritten = true;
  if (!await holdsAgentWork(objects, taken)) return await settleWithoutRecord(open, commit, { taken, rest });

  const { task, feedback } = promptsFor(chain, taken);
  const record = await composeRecord(objects, {
    home,
    root,
    branch,
    base,
    agents: [...new Set(chain.sessions.map(({ agent }) => agent))],
    commit,
    id: chain.reopened,
    histories: taken,
    task,
    feedback: withoutIdleWords(feedback, taken),
    prompts: chain.prompts,
    source: "hooks",
  });
  const { id } = record.meta;
  open.settled.push(record);
  await supersedeCoveredRecords(open, { id, commit });
  for (const prompt of [...task, ...feedback]) prompt.record ??= id;
  chain.tracks = rest.map((file) => ({ ...file, carried: file.carried ?? step }));
  chain.last = { record: id, base, commit: commit.oid, step, tracks: taken };
  chain.reopened = null;
  chain.discarded = [];
  rememberCommit(chain, { id, commit, taken });
  // What the agent writes after its own commit is the next first version.
  for (const session of chain.sessions) {
    if (session.turn && session.turn.actor !== "agent") session.turn = { ...session.turn, actor: "agent", step };
    if (session.last_actor) session.last_actor = "agent";
  }
}

/** An agent that squashes a branch has not written that branch's lines again. */
async function disownCopiedContent(
  open: OpenChain,
  commit: Commit,
  committed: readonly { file: FileHistory; edit: Edit }[],
): Promise<void> {
  // Work that is committed anew, or marked, may well be on a branch that was kept as a backup.
  if (open.chain.reopened || open.chain.base !== commit.parents[0]) return;
  const firstEdits = committed.flatMap(({ file, edit }) => {
    const first = file.edits.find(isByAgent) ?? (sameVersion(edit.to, latestVersion(file)) ? undefined : edit);
    return first && isByAgent(first) && file.carried === undefined ? { file, first } : [];
  });
  if (firstEdits.length === 0) return;
  const isOnBranch = await readOtherBranches(open, {
    files: firstEdits.map(({ file }) => file),
    apartFrom: commit.oid,
    // A commit that is settled late must not be taken for a copy of its own squash.
    isWanted: ({ committedAt }) => committedAt < commit.committedAt,
  });
  for (const { file, first } of firstEdits) {
    if (!isOnBranch(file.path, first.to)) continue;
    first.actor = "before";
    delete first.writer;
  }
}

async function settleWithoutRecord(open: OpenChain, commit: Commit, { taken, rest }: SplitHistories): Promise<void> {
  const { chain, objects, home } = open;
  // An earlier record must not take an automatic fix of its lines for a correction.
  const fixed = taken.filter(({ edits }) => edits.some(({ actor }) => actor === "auto_fix"));
  if (fixed.length > 0 && chain.recent.length > 0) {
    const trace = new Trace(await weaveHistories(objects, fixed));
    writeRemovals(await recordsFolder(home, chain.common_dir), { commit, trace, prompts: chain.prompts });
  }
  // Work that review threw out waits for the commit of the work that it kept.
  const undone = taken.filter((file) => !isUncommitted(file));
  const waits = rest.some(hasAgentWork);
  if (!waits) await recordDiscarded(open, undone);
  chain.tracks = waits ? [...rest, ...undone] : rest;
  chain.discarded = [];
  if (chain.tracks.some(hasAgentWork) || chain.parked.length > 0) return;
  // No work is left that the prompts could be about, unless an open turn is still acting on the last.
  const isTurnOpen = chain.sessions.some(({ turn }) => turn);
  chain.prompts = isTurnOpen ? chain.prompts.slice(-1) : [];
}

function rememberCommit(
  chain: Chain,
  { id, commit, taken }: { id: string; commit: Commit; taken: readonly FileHistory[] },
): void {
  const content = taken
    .filter((file) => latestVersion(file) && isUncommitted(file))
    .slice(0, RECENT_FILES)
    .map((file) => contentKey(file.path, latestVersion(file)));
  const others = chain.recent.filter(({ record }) => record !== id);
  chain.recent = [...others, { record: id, commit: commit.oid, content }].slice(-RECENT_COMMITS);
}

/** Feedback is what was typed once the first version existed. A second commit repeats it only if it holds rework. */
function promptsFor(
  { prompts, reopened, parked }: Chain,
  taken: readonly FileHistory[],
): { task: Prompt[]; feedback: Prompt[] } {
  const agentEdits = taken.flatMap(({ edits }) => edits).filter(({ actor }) => isAgentActor(actor));
  let feedbackFrom = Infinity;
  for (const { step, actor } of agentEdits) {
    // The prompt behind a directed edit comes before its snapshot.
    feedbackFrom = Math.min(feedbackFrom, actor === "directed" ? step - 1 : step);
  }
  const holdsRework = agentEdits.some(({ actor }) => actor === "directed");
  const isUnused = ({ record }: Prompt) => !record || record === reopened;
  const earlier = prompts.filter((prompt) => prompt.step < feedbackFrom && isUnused(prompt));
  return {
    // While other work waits in a stash, the older prompts are about that.
    task: parked.length > 0 ? earlier.slice(-1) : earlier,
    feedback: prompts.filter((prompt) => prompt.step >= feedbackFrom && (isUnused(prompt) || holdsRework)),
  };
}

/** Words after which nothing was edited, such as "Thanks, commit it", are no feedback. */
function withoutIdleWords(feedback: readonly Prompt[], taken: readonly FileHistory[]): Prompt[] {
  const edits = taken.flatMap(({ edits }) => edits).filter(({ actor }) => actor !== "auto_fix");
  const lastStep = edits.reduce((last, { step }) => Math.max(last, step), 0);
  return feedback.filter(({ step }) => step < lastStep);
}

/** After `mark --base`, one record covers several commits, some of which may have had their own. */
async function supersedeCoveredRecords(
  { chain, repository, home }: OpenChain,
  { id, commit }: { id: string; commit: Commit },
): Promise<void> {
  if (chain.base === chain.head || chain.reopened) return;
  const covered = new Set((await readLog(repository, [`${chain.base}..${commit.oid}`])).map(({ oid }) => oid));
  const folder = await recordsFolder(home, chain.common_dir);
  for (const earlier of chain.recent) {
    if (covered.has(earlier.commit) && earlier.record !== id) await markSuperseded(`${folder}/${earlier.record}`, id);
  }
}
