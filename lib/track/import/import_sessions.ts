// Makes records from the sessions that agents have stored, for the commits that have none.

import type { AgentName } from "../../config/agent_names.ts";
import { digestValue } from "../../digest.ts";
import { remove } from "../../disk.ts";
import type { Commit } from "../../git/log.ts";
import { ObjectStore } from "../../git/object_store.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { listWorktrees } from "../../git/worktrees.ts";
import { Redactor } from "../../store/redaction.ts";
import { hasAgentWork } from "../lines/file_history.ts";
import { composeRecord, recordId } from "../records/compose_record.ts";
import { loadRecords, recordFolders, recordsFolder, type StoredRecord } from "../records/record_store.ts";
import { collect, type PastEdit, type Unread } from "./collect.ts";
import { historiesOf } from "./histories.ts";
import { DAY_MS, DAYS_TO_COMMIT, type Joining, joinToCommits } from "./join.ts";
import { changesByPath, commitsSince, committedBy, type CommittedChange } from "./candidate_commits.ts";
import { Places, resolved } from "./places.ts";
import { RecordedWork } from "./recorded_work.ts";
import { Spool } from "./spool.ts";
import { type Turn, turnsOf } from "./turns.ts";

export interface ImportRequest {
  home: string;
  /** Each agent's own folder. */
  folders: ReadonlyMap<AgentName, string>;
  /** Earlier commits get no record. */
  since: Date;
  userEmail: string | undefined;
  /** The records are made in a temporary folder, which is gone when they are returned. */
  isDryRun: boolean;
}

/** What became of the edits that the transcripts show for this repository. */
export interface EditCounts {
  imported: number;
  already_recorded: number;
  /** They were thrown away, are still in the worktree, or are in ignored files. A transcript does not say which. */
  in_no_commit: number;
  /** A commit took them, but their text could not be worked out. Their lines count as unknown. */
  not_rebuilt: number;
  /** They left no agent's work in their commit: rereview's own calls made them, or they undid each other. */
  no_agent_work: number;
  refused: number;
}

export interface Imported {
  records: StoredRecord[];
  /** For each agent: how many of its sessions edited this repository. */
  sessions: Record<string, number>;
  edits: EditCounts;
  unread: Unread;
  warnings: string[];
}

export async function importSessions(repository: Repository, request: ImportRequest): Promise<Imported> {
  const scratch = Deno.makeTempDirSync({ prefix: "rereview-import-" });
  try {
    using spool = new Spool(`${scratch}/spool`);
    const store = new ObjectStore(`${scratch}/store`, repository);
    const target = request.isDryRun ? `${scratch}/home` : request.home;
    return await importWith({ store, spool, userEmail: request.userEmail }, { ...request, target });
  } finally {
    remove(scratch);
  }
}

async function importWith(joining: Joining, request: ImportRequest & { target: string }): Promise<Imported> {
  const { store: { repository }, spool } = joining;
  const { home, folders, since } = request;
  const worktrees = await listWorktrees(repository);
  // The first commits of the period took edits from before it.
  const editsSince = new Date(since.getTime() - DAYS_TO_COMMIT * DAY_MS);
  const { edits, refused, unread } = await collect({
    folders,
    since: editsSince,
    places: new Places(repository, worktrees, [resolved(home)]),
    spool,
    redactor: new Redactor(repository.programEnv),
  });

  const warnings: string[] = [];
  const stored = recordFolders(await recordsFolder(home, commonDir(repository)));
  const onBranches = edits.length > 0 ? await commitsSince(repository, { worktrees, since: editsSince }) : [];
  const recorded = await RecordedWork.read(repository, loadRecords(stored, { warnings }), onBranches);
  const changes = await changesByPath(repository, onBranches, new Set(edits.map(({ path }) => path)));
  const commits = await joinAll(edits, changes, joining);

  const counts: EditCounts = {
    imported: 0,
    already_recorded: 0,
    in_no_commit: 0,
    not_rebuilt: 0,
    no_agent_work: 0,
    refused,
  };
  const inPeriod = edits.filter((edit) => {
    const commit = commits.get(edit);
    return (commit ? committedBy(commit) : edit.at) >= since.getTime();
  });
  const fresh = Map.groupBy(inPeriod, (edit) => {
    const commit = commits.get(edit);
    if (recorded.holds(edit, commit)) return "already_recorded";
    // A merge's change is that of the commits which it brings.
    return commit && commit.parents.length < 2 ? commit : "in_no_commit";
  });
  const records: StoredRecord[] = [];
  for (const [commit, taken] of fresh) {
    if (typeof commit === "string") {
      counts[commit] = taken.length;
      continue;
    }
    const { record, leftOut } = await recordCommit(commit, taken, { ...joining, home: request.target });
    if (record) records.push(record);
    counts[record ? "imported" : "no_agent_work"] += taken.length - leftOut;
    counts.not_rebuilt += leftOut;
  }

  const sessions = Object.fromEntries([...folders.keys()].map((agent) => [agent, 0]));
  for (const { agent } of new Set(inPeriod.map(({ session }) => session))) sessions[agent] = (sessions[agent] ?? 0) + 1;
  records.sort((a, b) => a.meta.committed_at.localeCompare(b.meta.committed_at));
  return { records, sessions, edits: counts, unread, warnings };
}

async function joinAll(
  edits: readonly PastEdit[],
  changes: ReadonlyMap<string, CommittedChange[]>,
  joining: Joining,
): Promise<Map<PastEdit, Commit>> {
  const commits = new Map<PastEdit, Commit>();
  for (const [path, ofPath] of Map.groupBy(edits, ({ path }) => path)) {
    for (const inWorktree of Map.groupBy(ofPath, ({ root }) => root).values()) {
      const joined = await joinToCommits(inWorktree, changes.get(path) ?? [], joining);
      for (const [edit, commit] of joined) commits.set(edit, commit);
    }
  }
  return commits;
}

async function recordCommit(
  commit: Commit,
  edits: readonly PastEdit[],
  { store, spool, home }: Joining & { home: string },
): Promise<{ record?: StoredRecord; leftOut: number }> {
  const turns = turnsOf(edits);
  const { histories, leftOut } = await historiesOf(commit, turns, { store, spool });
  const last = edits.at(-1);
  if (!last || !histories.some(hasAgentWork)) return { leftOut };
  const allTurns = [...new Set(turns.values())];
  const messagesOf = (actor: Turn["actor"]) =>
    [...new Set(allTurns.filter((turn) => turn.actor === actor).flatMap(({ prompts }) => prompts))]
      .flatMap(({ text, at }) => text ? { text: spool.get(text), at: new Date(at).toISOString() } : []);
  const record = await composeRecord(store, {
    home,
    root: last.root,
    branch: last.branch,
    base: commit.parents[0] ?? null,
    agents: [...new Set(allTurns.flatMap(({ writer }) => writer?.agent ?? []))],
    commit,
    // A squash can hold the work of several people, each of whom imports their own part of it.
    id: recordId(
      new Date(commit.committedAt * 1000).toISOString(),
      (await digestValue([commit.oid, last.root, last.at])).slice(-12),
    ),
    histories,
    task: messagesOf("agent"),
    feedback: messagesOf("directed"),
    prompts: allTurns.flatMap(({ step, prompts }) =>
      prompts.flatMap(({ text }) => text ? { text: spool.get(text), step: step - 1 } : [])
    ),
    source: "transcripts",
  });
  return { record, leftOut };
}
