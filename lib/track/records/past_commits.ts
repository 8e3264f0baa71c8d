// Makes a record from three commits that already exist, for work that no hook saw.

import { readTranscript, transcriptSize } from "../../agent/transcript.ts";
import { Failure } from "../../failure.ts";
import { committedChanges, isAncestor, requireCommit } from "../../git/history.ts";
import { type Commit, readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import type { Change } from "../../git/version.ts";
import type { Edit, FileHistory } from "../../store/formats/chain.ts";
import { composeRecord } from "./compose_record.ts";
import type { UserMessage } from "./record_files.ts";
import { loadRecords, markSuperseded, recordFolders, recordsFolder, type StoredRecord } from "./record_store.ts";

export interface PastRequest {
  home: string;
  /** Revisions: before the work, the agent's first version, and the outcome. */
  base: string;
  agent: string;
  final: string;
  transcript: string | undefined;
}

/** The new record takes the place of any that the commits already had. */
export async function recordPastCommits(store: ObjectStore, request: PastRequest): Promise<StoredRecord> {
  const { repository } = store;
  const { home, transcript } = request;
  const base = await requireCommit(repository, request.base, "--base");
  const first = await requireCommit(repository, request.agent, "--agent");
  const final = await requireCommit(repository, request.final, "--final");
  if (transcript && transcriptSize(transcript) === 0) {
    throw new Failure(
      "usage",
      `The transcript ${transcript} is missing or empty`,
      "Give --transcript the agent's .jsonl file",
    );
  }
  if (base !== first && await isAncestor(repository, first, base)) {
    throw new Failure("usage", "--agent comes before --base", "Give --base the commit before the agent's work");
  }
  const histories = await historiesBetween(repository, { base, first, final });
  const [firstCommit, finalCommit] = await Promise.all([readCommit(repository, first), readCommit(repository, final)]);
  const { task, feedback } = transcript ? readMessages(transcript, firstCommit) : { task: [], feedback: [] };

  const folders = recordFolders(await recordsFolder(home, commonDir(repository)));
  const covered = new Set((await readLog(repository, [`${base}..${final}`, first, `^${base}`])).map(({ oid }) => oid));
  const overlapping = [
    ...loadRecords(folders).filter(({ meta }) =>
      meta.outcome !== "discarded" && (covered.has(meta.commit) || covered.has(meta.rebased_to ?? ""))
    ),
  ];
  const replaced = overlapping.find(({ meta }) => meta.commit === final || meta.rebased_to === final);
  const record = await composeRecord(store, {
    home,
    root: repository.root,
    branch: repository.branch,
    base,
    agents: [],
    commit: finalCommit,
    id: replaced?.meta.id,
    histories,
    task,
    feedback,
    prompts: feedback.map(({ text }) => ({ text, step: 1 })),
    source: "commits",
  });
  for (const other of overlapping) {
    if (other !== replaced) await markSuperseded(other.folder, record.meta.id);
  }
  return record;
}

async function historiesBetween(
  repository: Repository,
  { base, first, final }: { base: string; first: string; final: string },
): Promise<FileHistory[]> {
  const files = new Map<string, FileHistory>();
  const addEdits = (changes: readonly Change[], edit: Omit<Edit, "to">) => {
    for (const { path, from, to } of changes) {
      const file = files.get(path) ?? { path, base: from, edits: [] };
      file.edits.push({ ...edit, to });
      files.set(path, file);
    }
  };
  addEdits(await committedChanges(repository, base, first), { step: 1, actor: "agent" });
  if (files.size === 0) {
    throw new Failure(
      "usage",
      "--base and --agent hold the same content",
      "Give --agent the commit with the agent's first version",
    );
  }
  // No snapshot says who made the later changes.
  addEdits(await committedChanges(repository, first, final), { step: 2, actor: "unknown" });
  return [...files.values()];
}

async function readCommit(repository: Repository, oid: string): Promise<Commit> {
  const [commit] = await readLog(repository, ["-1", oid]);
  if (!commit) throw new Error(`git resolved ${oid}, and then did not list it`);
  return commit;
}

function readMessages(transcript: string, firstVersion: Commit): { task: UserMessage[]; feedback: UserMessage[] } {
  const { typed } = readTranscript(transcript, 0);
  if (typed.length === 0) {
    throw new Failure(
      "usage",
      `${transcript} holds nothing that a user typed`,
      "Give --transcript the .jsonl file of a Claude Code, Codex, Gemini or Copilot session",
    );
  }
  const firstLater = typed.findIndex(({ at }) => at && Date.parse(at) > firstVersion.committedAt * 1000);
  // A commit that was made afterwards says nothing of when the first version existed. The first prompt is then the task.
  const feedbackFrom = Math.max(1, firstLater);
  return { task: typed.slice(0, feedbackFrom), feedback: typed.slice(feedbackFrom) };
}
