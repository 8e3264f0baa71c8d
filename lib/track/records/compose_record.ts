import type { Commit } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { commonDir } from "../../git/repository.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import { Redactor } from "../../store/redaction.ts";
import { measure } from "../lines/measure.ts";
import {
  freshAnalysis,
  loadRecords,
  lockRecords,
  patchOf,
  recordsFolder,
  repoName,
  type StoredRecord,
  writeRecord,
} from "./record_store.ts";

export interface Said {
  text: string;
  at: string | undefined;
}

export interface RecordSource extends Pick<RecordMeta, "root" | "branch" | "base" | "agents"> {
  home: string;
  commit: Commit;
  /** The record that this one replaces. */
  id?: string | null;
  tracks: readonly FileHistory[];
  task: readonly Said[];
  feedback: readonly Said[];
}

const TASK_LENGTH = 8000;

export function formatFeedback(feedback: readonly Said[]): string {
  return feedback.map(({ text, at }) => `## ${at ?? "Undated"}\n\n${text}\n\n`).join("");
}

/** Measures a commit's history and stores it. Doing so twice leaves one record. */
export async function composeRecord(store: ObjectStore, source: RecordSource): Promise<StoredRecord> {
  const { home, commit, tracks, feedback, root, branch, base, agents } = source;
  const common = commonDir(store.repository);
  const redactor = new Redactor(store.repository.programEnv);
  const { patches, lines, files } = await measure(store, tracks);
  const written = await Promise.all(
    Object.entries(patches).map(async ([name, changes]) => ({ name, ...await patchOf(store, changes) })),
  );
  const committedAt = new Date(commit.committedAt * 1000).toISOString();
  const id = source.id ??
    `${committedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${commit.oid.slice(0, 12)}`;
  const folder = `${await recordsFolder(home, common)}/${id}`;
  const reviewed = new Set(patches.review.map(({ path }) => path));
  const hasReviewEdit = tracks.some(({ path, edits }) =>
    reviewed.has(path) &&
    edits.some(({ actor }) => actor === "hand_edit" || actor === "directed" || actor === "unknown")
  );

  using _lock = await lockRecords(folder);
  const [earlier] = loadRecords([folder], []);
  const meta: RecordMeta = {
    schema: 1,
    id,
    repo: repoName(common),
    root,
    common_dir: common,
    branch,
    base,
    commit: commit.oid,
    rebased_to: null,
    superseded_by: null,
    subject: redactor.text(commit.subject),
    committed_at: committedAt,
    updated_at: new Date().toISOString(),
    agents,
    task: redactor.text(source.task.map(({ text }) => text).join("\n\n")).slice(-TASK_LENGTH) ||
      (earlier?.meta.task ?? ""),
    pass_through: feedback.length === 0 && !hasReviewEdit,
    reworked: reviewed.size > 0,
    feedback_count: feedback.length,
    lines,
    files,
    follow_ups: earlier?.meta.follow_ups ?? [],
    left_out: [...new Map(written.flatMap(({ leftOut }) => leftOut).map((left) => [left.path, left])).values()],
  };
  // A reworded commit needs no second analysis.
  const isSame = earlier &&
    JSON.stringify([earlier.meta.files, earlier.meta.feedback_count]) === JSON.stringify([files, feedback.length]);
  const record = { folder, meta, analysis: isSame ? earlier.analysis : freshAnalysis(meta, earlier?.analysis.calls) };
  writeRecord(record, {
    ...Object.fromEntries(
      written.map(({ name, bytes }) => [`${name}.patch`, name === "base" && bytes.length === 0 ? undefined : bytes]),
    ),
    "feedback.md": redactor.text(formatFeedback(feedback)),
  });
  return record;
}
