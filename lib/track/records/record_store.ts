import { basename, dirname } from "pathe";
import { exists, isFolder, namesIn, remove } from "../../disk.ts";
import { describeFailure } from "../../failure.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type LeftOut, planPatch, writePatch } from "../../git/patch.ts";
import type { Change } from "../../git/version.ts";
import { concatBytes } from "../../process/captured_stream.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import {
  type Analysis,
  AnalysisSchema,
  type RecordMeta,
  RecordMetaSchema,
} from "../../store/formats/tracked_record.ts";
import { folderKey, StateFolder } from "../../store/state_folder.ts";
import { shellWord } from "../../wording.ts";

export interface StoredRecord {
  folder: string;
  meta: RecordMeta;
  analysis: Analysis;
}

export function repoName(commonDir: string): string {
  return basename(basename(commonDir) === ".git" ? dirname(commonDir) : commonDir).replace(/\.git$/, "");
}

/** The folder that holds one repository's records, from all its worktrees. */
export async function recordsFolder(home: string, commonDir: string): Promise<string> {
  return `${home}/records/${await folderKey(repoName(commonDir), commonDir)}`;
}

/** Ids start with the commit's time, so the names sort oldest first. */
export function recordFolders(repoFolder: string): string[] {
  return namesIn(repoFolder).filter((name) => !name.startsWith(".")).map((name) => `${repoFolder}/${name}`);
}

export function allRecordFolders(home: string): string[] {
  return namesIn(`${home}/records`).flatMap((name) => recordFolders(`${home}/records/${name}`));
}

export function loadRecord(folder: string): StoredRecord {
  const damaged = { kind: "broken", hint: `Restore it, or remove it with: rm -r ${shellWord(folder)}` } as const;
  const meta = readRecord(`${folder}/meta.json`, RecordMetaSchema, { what: "record", ...damaged });
  const hint = `Remove that file, then run: rereview analyze ${shellWord(folder)}`;
  const analysis = exists(`${folder}/analysis.json`)
    ? readRecord(`${folder}/analysis.json`, AnalysisSchema, { what: "record's analysis", kind: "broken", hint })
    : freshAnalysis(meta);
  return { folder, meta, analysis };
}

/** Reads one at a time. A damaged one is named in `warnings`, and the rest go on. */
export function* loadRecords(folders: readonly string[], warnings: string[]): Generator<StoredRecord> {
  for (const folder of folders.filter(isFolder)) {
    try {
      const record = loadRecord(folder);
      if (!record.meta.superseded_by) yield record;
    } catch (error) {
      warnings.push(describeFailure(error));
    }
  }
}

export function freshAnalysis({ reworked, follow_ups }: RecordMeta, calls: Analysis["calls"] = []): Analysis {
  const status = reworked || follow_ups.length > 0 ? "pending" : "not-needed";
  return { schema: 1, status, error: null, truncated: [], changes: [], calls };
}

/** Keeps an analysis that has just finished from overwriting a record that was amended meanwhile. */
export function lockRecords(recordFolder: string): Promise<Disposable> {
  Deno.mkdirSync(dirname(recordFolder), PRIVATE_FOLDER);
  return new StateFolder(dirname(recordFolder)).lock(".lock");
}

export type RecordFiles = Record<string, string | Uint8Array | undefined>;

/** A new record appears whole or not at all. Of `files`, an undefined one is removed. The caller holds `lockRecords`. */
export function writeRecord({ folder, meta, analysis }: StoredRecord, files: RecordFiles = {}): void {
  const target = exists(folder) ? folder : `${dirname(folder)}/.draft`;
  if (target !== folder) {
    remove(target);
    Deno.mkdirSync(target, PRIVATE_FOLDER);
  }
  for (
    const [name, content] of Object.entries({
      ...files,
      "analysis.json": formatJson(analysis),
      "meta.json": formatJson(meta),
    })
  ) {
    if (content === undefined) remove(`${target}/${name}`);
    else writeAtomically(`${target}/${name}`, content);
  }
  if (target !== folder) Deno.renameSync(target, folder);
}

/** Lets `change` edit a record and name files to write. One that is gone or damaged is passed over. */
export async function updateRecord(
  folder: string,
  change: (record: StoredRecord) => RecordFiles | void,
): Promise<StoredRecord | undefined> {
  using _lock = await lockRecords(folder);
  const [record] = loadRecords([folder], []);
  if (record) writeRecord(record, change(record) ?? {});
  return record;
}

export function readRecordFile(folder: string, name: string): string {
  return exists(`${folder}/${name}`) ? Deno.readTextFileSync(`${folder}/${name}`) : "";
}

export function withoutBinary(patch: string): string {
  return patch.split(/^(?=diff --git )/m).map((file) => file.replace(/^GIT binary patch\n[^]*/m, "Binary file\n")).join(
    "",
  );
}

/** A patch that `git apply` takes, and the files that it cannot hold. */
export async function patchOf(
  store: ObjectStore,
  changes: readonly Change[],
): Promise<{ bytes: Uint8Array; leftOut: LeftOut[] }> {
  const plan = await planPatch(store, changes);
  const chunks: Uint8Array[] = [];
  const whole = new Set(plan.shownInFull);
  await writePatch(store, plan.changes.filter(({ path }) => !whole.has(path)), {
    binary: true,
    onChunk: (chunk) => chunks.push(chunk),
  });
  const leftOut = [
    ...plan.leftOut,
    ...plan.shownInFull.map((path) => ({ path, reason: "its earlier content is not stored" })),
  ];
  return { bytes: concatBytes(chunks), leftOut };
}
