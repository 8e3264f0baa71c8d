import { readTranscript, transcriptSize } from "../../agent/transcript.ts";
import { Failure } from "../../failure.ts";
import { committedChanges, isAncestor, requireCommit } from "../../git/history.ts";
import { readLog } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { commonDir } from "../../git/repository.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { composeRecord } from "./compose_record.ts";
import { loadRecords, recordFolders, recordsFolder, type StoredRecord, updateRecord } from "./record_store.ts";

export interface PastRequest {
  home: string;
  /** Revisions: before the work, the agent's first version, and the outcome. */
  base: string;
  agent: string;
  final: string;
  transcript: string | undefined;
}

/** Makes a record from three commits. No snapshot says who made the later changes, so they are `unknown`. */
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
  const tracks = new Map<string, FileHistory>();
  for (const [step, actor, from, to] of [[1, "agent", base, first], [2, "unknown", first, final]] as const) {
    for (const change of await committedChanges(repository, from, to)) {
      const track = tracks.get(change.path) ?? { path: change.path, base: change.from, edits: [] };
      tracks.set(change.path, { ...track, edits: [...track.edits, { step, actor, to: change.to }] });
    }
    if (tracks.size === 0) {
      throw new Failure(
        "usage",
        "--base and --agent hold the same content",
        "Give --agent the commit with the agent's first version",
      );
    }
  }

  const [[firstCommit], [commit]] = await Promise.all([
    readLog(repository, ["-1", first]),
    readLog(repository, ["-1", final]),
  ]);
  const typed = transcript ? readTranscript(transcript, 0).typed : [];
  if (transcript && typed.length === 0) {
    throw new Failure(
      "usage",
      `${transcript} holds nothing that a user typed`,
      "Give --transcript the .jsonl file of a Claude Code, Codex or Gemini session",
    );
  }
  // Commits that were made afterwards say nothing of when the first version existed. The first prompt is then the task.
  const firstFeedback = Math.max(
    1,
    typed.findIndex(({ at }) => at && Date.parse(at) > firstCommit!.committedAt * 1000),
  );
  const folders = recordFolders(await recordsFolder(home, commonDir(repository)));
  const covered = new Set((await readLog(repository, [`${base}..${final}`, first, `^${base}`])).map(({ oid }) => oid));
  const overlapping = [
    ...loadRecords(folders, []).filter(({ meta }) => covered.has(meta.commit) || covered.has(meta.rebased_to ?? "")),
  ];
  const earlier = overlapping.find(({ meta }) => meta.commit === final || meta.rebased_to === final);
  const record = await composeRecord(store, {
    home,
    root: repository.root,
    branch: repository.branch,
    base,
    agents: [],
    commit: commit!,
    id: earlier?.meta.id,
    tracks: [...tracks.values()],
    task: typed.slice(0, firstFeedback),
    feedback: typed.slice(firstFeedback),
  });
  for (const { folder } of overlapping.filter((other) => other !== earlier)) {
    await updateRecord(folder, ({ meta }) => void (meta.superseded_by = record.meta.id));
  }
  return record;
}
