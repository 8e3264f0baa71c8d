// Makes the record of one commit out of its files' histories and what the user typed.

import type { Commit } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { LeftOut } from "../../git/patch.ts";
import { commonDir } from "../../git/repository.ts";
import type { Actor, FileHistory, Prompt } from "../../store/formats/chain.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import { Redactor } from "../../store/redaction.ts";
import { measure, type Measurement } from "../lines/measure.ts";
import { buildRecordPatch, formatFeedback, type UserMessage } from "./record_files.ts";
import {
  freshAnalysis,
  loadRecords,
  lockRecords,
  type RecordFiles,
  recordsFolder,
  repoName,
  type StoredRecord,
  writeRecord,
} from "./record_store.ts";

export interface RecordSource extends Pick<RecordMeta, "root" | "branch" | "base" | "agents" | "source"> {
  home: string;
  commit: Commit;
  /** The record that this one replaces. */
  id?: string | null;
  histories: readonly FileHistory[];
  task: readonly UserMessage[];
  feedback: readonly UserMessage[];
  /** All that was typed, each with the last step before it. They give a correction the words that asked for it. */
  prompts: readonly Pick<Prompt, "text" | "step">[];
}

const TASK_LENGTH = 8000;
/** Automatic fixes are left out, since a commit that had only those still passes through. */
const CORRECTING_ACTORS: readonly Actor[] = ["hand_edit", "directed", "unknown"];

/** Measures a commit's history and stores it. Doing so twice leaves one record. */
export async function composeRecord(store: ObjectStore, source: RecordSource): Promise<StoredRecord> {
  const { home, commit, histories, feedback, root, branch, base, agents } = source;
  const common = commonDir(store.repository);
  const redactor = new Redactor(store.repository.programEnv);
  const { patches, lines, files } = await measure(store, histories);
  const { patchFiles, leftOut } = await buildPatches(store, patches);
  const committedAt = new Date(commit.committedAt * 1000).toISOString();
  const id = source.id ?? recordId(committedAt, commit.oid);
  const folder = `${await recordsFolder(home, common)}/${id}`;
  const reworkedPaths = new Set(patches.review.map(({ path }) => path));
  const wasCorrected = histories.some(({ path, edits }) =>
    reworkedPaths.has(path) && edits.some(({ actor }) => CORRECTING_ACTORS.includes(actor))
  );
  const task = redactor.text(source.task.map(({ text }) => text).join("\n\n")).slice(-TASK_LENGTH);

  using _lock = await lockRecords(folder);
  const [earlier] = loadRecords([folder]);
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
    task: task || (earlier?.meta.task ?? ""),
    pass_through: feedback.length === 0 && !wasCorrected,
    reworked: reworkedPaths.size > 0,
    feedback_count: feedback.length,
    lines,
    files,
    follow_ups: earlier?.meta.follow_ups ?? [],
    left_out: leftOut,
    corrections: null,
    writers: [],
    person: commit.authorship.replace(/^\d+ /, "") || null,
    source: source.source,
    outcome: null,
  };
  // A reworded commit needs no second analysis.
  const keepsAnalysis = earlier && hasSameRework(earlier.meta, meta);
  const analysis = keepsAnalysis ? earlier.analysis : freshAnalysis(meta, earlier?.analysis.calls);
  const record = { folder, meta, analysis };
  writeRecord(record, { ...patchFiles, "feedback.md": redactor.text(formatFeedback(feedback)) });
  return record;
}

/** As in `20260331-120000-0123456789ab`. */
function recordId(committedAt: string, commit: string): string {
  const time = committedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${commit.slice(0, 12)}`;
}

function hasSameRework(a: RecordMeta, b: RecordMeta): boolean {
  return a.feedback_count === b.feedback_count && JSON.stringify(a.files) === JSON.stringify(b.files);
}

async function buildPatches(
  store: ObjectStore,
  patches: Measurement["patches"],
): Promise<{ patchFiles: RecordFiles; leftOut: LeftOut[] }> {
  const built = await Promise.all(
    Object.entries(patches).map(async ([name, changes]) => ({ name, patch: await buildRecordPatch(store, changes) })),
  );
  const patchFiles: RecordFiles = {};
  const leftOut = new Map<string, LeftOut>();
  for (const { name, patch } of built) {
    const wasCleanBefore = name === "base" && patch.bytes.length === 0;
    patchFiles[`${name}.patch`] = wasCleanBefore ? undefined : patch.bytes;
    for (const file of patch.leftOut) leftOut.set(file.path, file);
  }
  return { patchFiles, leftOut: [...leftOut.values()] };
}
