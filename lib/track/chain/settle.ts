// Settles a commit: what it took of the chain becomes a record, and the rest stays in the chain.

import { committedChanges } from "../../git/history.ts";
import { diffLines } from "../../git/line_diff.ts";
import { type Commit, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Change } from "../../git/version.ts";
import type { Chain, FileHistory, Prompt } from "../../store/formats/chain.ts";
import { hasAgentWork, isAgentActor, isUncommitted, latestVersion } from "../lines/file_history.ts";
import { splitAtCommit, type SplitHistories } from "../lines/split.ts";
import { composeRecord } from "../records/compose_record.ts";
import { markSuperseded, recordsFolder } from "../records/record_store.ts";
import { authorFinder, historiesFor } from "./capture.ts";
import { changedContent, contentKey, versionIn } from "./content.ts";
import { recordFollowUps } from "./follow_up.ts";
import type { OpenChain } from "./open_chain.ts";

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
    return { file, edit: { step, actor: authorOf(file, to), to } };
  });
  const { taken, rest } = await splitAtCommit(objects, committedFiles);
  await recordFollowUps(open, { commit, changes: [...committed.changes.values()] });
  open.rewritten = true;
  if (!await holdsAgentWork(objects, taken)) return settleWithoutRecord(chain, { taken, rest });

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
    feedback,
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
  rememberCommit(chain, { id, commit, taken });
  // What the agent writes after its own commit is the next first version.
  for (const session of chain.sessions) {
    if (session.turn && session.turn.actor !== "agent") session.turn = { ...session.turn, actor: "agent", step };
    if (session.last_actor) session.last_actor = "agent";
  }
}

function settleWithoutRecord(chain: Chain, { taken, rest }: SplitHistories): void {
  // Work that review threw out waits for the commit of the work that it kept.
  const discarded = rest.some(hasAgentWork) ? taken.filter((file) => !isUncommitted(file)) : [];
  chain.tracks = [...rest, ...discarded];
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

/** True if the commit changes a file that the agent worked on, under that name or another. */
async function holdsAgentWork(objects: ObjectStore, taken: readonly FileHistory[]): Promise<boolean> {
  const written = taken.filter(hasAgentWork);
  if (written.length === 0) return false;
  if (written.some(isUncommitted)) return true;
  // All of the agent's files are as they were at the base, but a new one may live on under another name.
  const deletions = written.filter(({ base }) => !base).map(({ path, edits }): Change => ({
    path,
    from: edits.findLast(({ to }) => to)?.to ?? null,
    to: null,
  }));
  const additions = taken
    .filter((file) => !file.base && latestVersion(file))
    .map((file): Change => ({ path: file.path, from: null, to: latestVersion(file) }));
  const [paired = []] = await diffLines(objects, [[...deletions, ...additions]]);
  return paired.some(({ oldPath }) => oldPath !== undefined);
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
