import { committedChanges } from "../../git/history.ts";
import { diffLines } from "../../git/line_diff.ts";
import { type Commit, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { Chain, FileHistory, Prompt } from "../../store/formats/chain.ts";
import { attributor, contentKey, contentOf, versionIn } from "./capture.ts";
import type { OpenChain } from "./open_chain.ts";
import { composeRecord } from "../records/compose_record.ts";
import { recordFollowUps } from "./follow_up.ts";
import { recordsFolder, updateRecord } from "../records/record_store.ts";
import { splitAtCommit } from "../lines/split.ts";
import { byTrackPath, hasAgentWork, isAgents, isUncommitted, latest } from "../lines/file_history.ts";

const RECENT_COMMITS = 30;
const RECENT_FILES = 100;

/** Turns what `commit` took into a record, and leaves the rest in the chain. */
export async function settleCommit(open: OpenChain, commit: Commit): Promise<void> {
  const { chain, repository, objects, home } = open;
  const committed = contentOf(await committedChanges(repository, chain.base, commit.oid));
  const tracks = byTrackPath(chain.tracks);
  for (const { path, from } of committed.changes.values()) {
    if (!tracks.has(path)) tracks.set(path, { path, base: from, edits: [] });
  }
  const actorOf = attributor(open);
  const step = ++chain.step;
  const { taken, rest } = await splitAtCommit(
    objects,
    [...tracks.values()].map((track) => {
      const to = versionIn(committed, track);
      return { track, edit: { step, actor: actorOf(track, to), to } };
    }),
  );
  await recordFollowUps(open, { commit, changes: [...committed.changes.values()] });
  open.rewritten = true;

  if (!await holdsAgentWork(objects, taken)) {
    // Work that review threw out waits for the commit of the work that it kept.
    const discarded = rest.some(hasAgentWork) ? taken.filter((track) => !isUncommitted(track)) : [];
    chain.tracks = [...rest, ...discarded];
    if (!chain.tracks.some(hasAgentWork) && chain.parked.length === 0) {
      chain.prompts = chain.prompts.slice(-1).filter(() => chain.sessions.some(({ turn }) => turn));
    }
    return;
  }

  const { task, feedback } = promptsFor(chain, taken);
  const { root, branch, base } = chain;
  const agents = [...new Set(chain.sessions.map(({ agent }) => agent))];
  const record = await composeRecord(objects, {
    home,
    root,
    branch,
    base,
    agents,
    commit,
    id: chain.reopened,
    tracks: taken,
    task,
    feedback,
  });
  const { id } = record.meta;
  open.settled.push(record);
  await supersede(open, { id, commit });
  for (const prompt of [...task, ...feedback]) prompt.record ??= id;
  chain.tracks = rest.map((track) => ({ ...track, carried: track.carried ?? step }));
  chain.last = { record: id, base, commit: commit.oid, step, tracks: taken };
  chain.reopened = null;
  const content = taken.filter((track) => latest(track) && isUncommitted(track)).slice(0, RECENT_FILES).map((track) =>
    contentKey(track.path, latest(track))
  );
  chain.recent = [...chain.recent.filter(({ record }) => record !== id), { record: id, commit: commit.oid, content }]
    .slice(-RECENT_COMMITS);
  // What the agent writes after its own commit is the next first version.
  for (const session of chain.sessions) {
    if (session.turn && session.turn.actor !== "agent") session.turn = { ...session.turn, actor: "agent", step };
    session.last_actor &&= "agent";
  }
}

/** True if the commit changes a file that the agent worked on, under that name or another. */
async function holdsAgentWork(objects: ObjectStore, taken: readonly FileHistory[]): Promise<boolean> {
  const written = taken.filter(hasAgentWork);
  if (written.length === 0 || written.some(isUncommitted)) return written.length > 0;
  const [files = []] = await diffLines(objects, [[
    ...written.flatMap(({ path, base, edits }) =>
      base ? [] : [{ path, from: edits.findLast(({ to }) => to)!.to, to: null }]
    ),
    ...taken.filter((track) => !track.base && latest(track)).map((track) => ({
      path: track.path,
      from: null,
      to: latest(track),
    })),
  ]]);
  return files.some(({ oldPath }) => oldPath !== undefined);
}

/** Feedback is what was typed once the first version existed. A second batch repeats it only if it holds rework. */
function promptsFor(
  { prompts, reopened, parked }: Chain,
  taken: readonly FileHistory[],
): { task: Prompt[]; feedback: Prompt[] } {
  const edits = taken.flatMap(({ edits }) => edits).filter(({ actor }) => isAgents(actor));
  // The prompt behind a directed edit comes before its snapshot.
  const first = edits.reduce(
    (least, { step, actor }) => Math.min(least, actor === "directed" ? step - 1 : step),
    Infinity,
  );
  const isDirected = edits.some(({ actor }) => actor === "directed");
  const isFree = ({ record }: Prompt) => !record || record === reopened;
  const earlier = prompts.filter((prompt) => prompt.step < first && isFree(prompt));
  return {
    task: parked.length > 0 ? earlier.slice(-1) : earlier,
    feedback: prompts.filter((prompt) => prompt.step >= first && (isFree(prompt) || isDirected)),
  };
}

/** After `mark --base`, one record covers several commits, some of which may have had their own. */
async function supersede(
  { chain, repository, home }: OpenChain,
  { id, commit }: { id: string; commit: Commit },
): Promise<void> {
  if (chain.base === chain.head || chain.reopened) return;
  const covered = new Set((await readLog(repository, [`${chain.base}..${commit.oid}`])).map(({ oid }) => oid));
  for (const { record } of chain.recent.filter(({ commit, record }) => covered.has(commit) && record !== id)) {
    await updateRecord(
      `${await recordsFolder(home, chain.common_dir)}/${record}`,
      ({ meta }) => void (meta.superseded_by = id),
    );
  }
}
