// Makes the record of one commit out of its files' histories and what the user typed.

import { digestValue } from "../../digest.ts";
import type { Commit } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import type { LeftOut } from "../../git/patch.ts";
import { commonDir } from "../../git/repository.ts";
import { zeroOid } from "../../git/version.ts";
import type { Actor, FileHistory } from "../../store/formats/chain.ts";
import type { Lines, RecordMeta } from "../../store/formats/tracked_record.ts";
import { Redactor } from "../../store/redaction.ts";
import { measure, type Measurement } from "../lines/measure.ts";
import { linesChanged, noLines } from "../lines/tallies.ts";
import { correctionFiles } from "./correction_files.ts";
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
import { writeRemovals } from "./removals.ts";
import { countCorrections, type Prompts, tracedLines } from "./traced_lines.ts";
import { generatedPaths } from "./tracking_config.ts";

interface Work extends Pick<RecordMeta, "root" | "branch" | "base" | "agents" | "source"> {
  home: string;
  histories: readonly FileHistory[];
  task: readonly UserMessage[];
  feedback: readonly UserMessage[];
  /** All that was typed, each with the last step before it. They give a correction the words that asked for it. */
  prompts: Prompts;
}

export interface RecordSource extends Work {
  commit: Commit;
  /** By default it is made from the commit. A record that has it already is replaced. */
  id?: string | null;
}

export interface DiscardedSource extends Work {
  person: string | null;
  /** When the work was thrown away. */
  at: Date;
}

type Identity = Pick<RecordMeta, "id" | "commit" | "subject" | "committed_at" | "person" | "outcome">;

const TASK_LENGTH = 8000;
/** Automatic fixes are left out, since a commit that had only those still passes through. */
const CORRECTING_ACTORS: readonly Actor[] = ["hand_edit", "directed", "unknown"];

/** Measures a commit's history and stores it. Doing so twice leaves one record. */
export async function composeRecord(store: ObjectStore, source: RecordSource): Promise<StoredRecord> {
  const { home, commit } = source;
  const measured = await measure(store, source.histories, generatedPaths(store, source));
  const redactor = new Redactor(store.repository.programEnv);
  const prompts = source.prompts.map(({ text, step }) => ({ text: redactor.text(text), step }));
  writeRemovals(await recordsFolder(home, commonDir(store.repository)), { commit, trace: measured.trace, prompts });
  const committedAt = new Date(commit.committedAt * 1000).toISOString();
  return await storeRecord(store, source, measured, {
    id: source.id ?? recordId(committedAt, commit.oid),
    commit: commit.oid,
    subject: commit.subject,
    committed_at: committedAt,
    person: commit.authorship.replace(/^\d+ /, "") || null,
    outcome: "open",
  });
}

/** Stores work that reached no commit: each history ends at its base. It makes no record if no line was corrected. */
export async function composeDiscardedRecord(
  store: ObjectStore,
  source: DiscardedSource,
): Promise<StoredRecord | undefined> {
  const { histories, base, person } = source;
  const measured = await measure(store, histories, generatedPaths(store, source));
  if (measured.trace.corrected.size === 0) return undefined;
  const at = source.at.toISOString();
  // `lines` leads from a first version to a commit, and there is no commit.
  return await storeRecord(store, source, { ...measured, lines: noLines(), files: [] }, {
    id: recordId(at, (await digestValue(histories)).slice(-12)),
    commit: base ?? zeroOid(store.repository.objectFormat),
    subject: "Thrown away, and never committed",
    committed_at: at,
    person,
    outcome: "discarded",
  });
}

async function storeRecord(
  store: ObjectStore,
  work: Work,
  measured: Measurement,
  identity: Identity,
): Promise<StoredRecord> {
  const { home, feedback, prompts, root, branch, base, agents, source } = work;
  const { patches, lines, files, trace } = measured;
  const common = commonDir(store.repository);
  const redactor = new Redactor(store.repository.programEnv);
  const { patchFiles, leftOut } = await buildPatches(store, patches);
  const folder = `${await recordsFolder(home, common)}/${identity.id}`;
  const task = redactor.text(work.task.map(({ text }) => text).join("\n\n")).slice(-TASK_LENGTH);
  const fallback = { agent: agents.length === 1 ? agents[0] ?? null : null, model: null };
  const traced = tracedLines(trace, { files: measured.traced, prompts, fallback });

  using _lock = await lockRecords(folder);
  const [earlier] = loadRecords([folder]);
  const meta: RecordMeta = {
    schema: 1,
    ...identity,
    subject: redactor.text(identity.subject),
    repo: repoName(common),
    root,
    common_dir: common,
    branch,
    base,
    rebased_to: null,
    superseded_by: null,
    updated_at: new Date().toISOString(),
    agents,
    task: task || (earlier?.meta.task ?? ""),
    pass_through: feedback.length === 0 && trace.corrected.size === 0 && !wasReworked(measured),
    reworked: patches.review.length > 0,
    feedback_count: feedback.length,
    lines,
    files,
    follow_ups: earlier?.meta.follow_ups ?? [],
    left_out: leftOut,
    ...countCorrections(traced, trace.unknown),
    source,
  };
  // A reworded commit needs no second analysis.
  const keepsAnalysis = earlier && hasSameRework(earlier.meta, meta);
  const analysis = keepsAnalysis ? earlier.analysis : freshAnalysis(meta, earlier?.analysis.calls);
  const record = { folder, meta, analysis };
  writeRecord(record, {
    ...patchFiles,
    ...correctionFiles(traced, redactor),
    "feedback.md": redactor.text(formatFeedback(feedback)),
  });
  return record;
}

/** Formatting and generated files are no rework. */
function wasReworked({ patches, files, traced }: Measurement): boolean {
  const isAutomatic = ({ review, auto_fix }: Lines) =>
    linesChanged(review) > 0 && linesChanged(review) === linesChanged(auto_fix);
  const automatic = new Set(files.filter(({ lines }) => isAutomatic(lines)).map(({ path }) => path));
  const reworked = new Set(patches.review.map(({ path }) => path)).difference(automatic);
  return traced.some(({ file }) =>
    reworked.has(file.path) && file.edits.some(({ actor }) => CORRECTING_ACTORS.includes(actor))
  );
}

/** As in `20260331-120000-0123456789ab`. */
export function recordId(committedAt: string, commit: string): string {
  const time = committedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${commit.slice(0, 12)}`;
}

function hasSameRework(a: RecordMeta, b: RecordMeta): boolean {
  const reworkOf = ({ feedback_count, files, corrections }: RecordMeta) =>
    JSON.stringify([feedback_count, files, corrections?.corrected]);
  return reworkOf(a) === reworkOf(b);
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
