// Finds, reads and writes records. Nothing can rebuild a record, so each write waits until it is on the disk.

import { basename, dirname } from "pathe";
import { exists, isFolder, namesIn, pathInside, remove } from "../../disk.ts";
import { describeFailure, Failure } from "../../failure.ts";
import { formatJson, PRIVATE_FOLDER, syncToDisk, writeDurably } from "../../store/files.ts";
import {
  type Analysis,
  AnalysisSchema,
  type RecordMeta,
  RecordMetaSchema,
} from "../../store/formats/tracked_record.ts";
import { folderKey, StateFolder } from "../../store/state_folder.ts";
import { readOrFindDamage, setAside } from "../stored_file.ts";

export interface StoredRecord {
  folder: string;
  meta: RecordMeta;
  analysis: Analysis;
}

export function repoName(commonDir: string): string {
  const folder = basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;
  return basename(folder).replace(/\.git$/, "");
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

export interface LoadOptions {
  /** Gets a sentence for each damaged file. */
  warnings?: string[];
  /** Damage inside this home is set aside. Without it, and in a teammate's home, reading changes nothing. */
  repairIn?: string;
}

/** A damaged analysis can be made again, so it reads as not yet made. A damaged `meta.json` cannot, and throws. */
export function loadRecord(folder: string, { warnings = [], repairIn }: LoadOptions = {}): StoredRecord {
  const describe = (damage: string, path: string) => {
    const mayRepair = repairIn !== undefined && pathInside(`${repairIn}/records`, folder) !== undefined;
    return mayRepair ? `${damage}. It is set aside as ${setAside(path)}` : damage;
  };
  const meta = readOrFindDamage(`${folder}/meta.json`, RecordMetaSchema, "record");
  if ("damage" in meta) {
    const hint = "To record its commit again, see: rereview record --help";
    throw new Failure("broken", describe(meta.damage, folder), hint);
  }
  const analysisPath = `${folder}/analysis.json`;
  if (exists(analysisPath)) {
    const analysis = readOrFindDamage(analysisPath, AnalysisSchema, "record's analysis");
    if ("value" in analysis) return { folder, meta: meta.value, analysis: analysis.value };
    warnings.push(`${describe(analysis.damage, analysisPath)}. To make it again, run: rereview analyze`);
  }
  return { folder, meta: meta.value, analysis: freshAnalysis(meta.value) };
}

/** Reads one at a time, and passes over those that are superseded or cannot be read. */
export function* loadRecords(folders: readonly string[], options: LoadOptions = {}): Generator<StoredRecord> {
  for (const folder of folders.filter(isFolder)) {
    try {
      const record = loadRecord(folder, options);
      if (!record.meta.superseded_by) yield record;
    } catch (error) {
      const warning = describeFailure(error);
      options.warnings?.push(warning);
    }
  }
}

/** The analysis of a record that no analyst has seen as it now is. `calls` keeps what earlier ones cost. */
export function freshAnalysis(meta: RecordMeta, calls: Analysis["calls"] = []): Analysis {
  const { corrections, reworked, follow_ups } = meta;
  const wasCorrected = corrections ? corrections.corrected > 0 : reworked || follow_ups.length > 0;
  const status = wasCorrected ? "pending" : "not-needed";
  return { schema: 1, status, error: null, truncated: [], changes: [], calls };
}

/** Keeps an analysis that has just finished from overwriting a record that was amended meanwhile. */
export function lockRecords(recordFolder: string): Promise<Disposable> {
  Deno.mkdirSync(dirname(recordFolder), PRIVATE_FOLDER);
  return new StateFolder(dirname(recordFolder)).lock(".lock");
}

/** Contents by file name. A file whose content is undefined is removed. */
export type RecordFiles = Record<string, string | Uint8Array | undefined>;

/** A new record appears whole or not at all. The caller holds `lockRecords`. */
export function writeRecord({ folder, meta, analysis }: StoredRecord, files: RecordFiles = {}): void {
  const allFiles = { ...files, "analysis.json": formatJson(analysis), "meta.json": formatJson(meta) };
  if (exists(folder)) return writeFiles(folder, allFiles);
  const repoFolder = dirname(folder);
  const draft = `${repoFolder}/.draft`;
  remove(draft);
  Deno.mkdirSync(draft, PRIVATE_FOLDER);
  writeFiles(draft, allFiles);
  Deno.renameSync(draft, folder);
  // For a first record the folders above it are new too, and a power cut would take it along with them.
  const records = dirname(repoFolder);
  for (const parent of [repoFolder, records, dirname(records)]) syncToDisk(parent);
}

function writeFiles(folder: string, files: RecordFiles): void {
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) remove(`${folder}/${name}`);
    else writeDurably(`${folder}/${name}`, content);
  }
}

/** Lets `change` edit a record and name files to write. A record that is gone or damaged is passed over. */
export async function updateRecord(
  folder: string,
  change: (record: StoredRecord) => RecordFiles | void,
): Promise<StoredRecord | undefined> {
  using _lock = await lockRecords(folder);
  const [record] = loadRecords([folder]);
  if (!record) return undefined;
  const files = change(record) ?? {};
  writeRecord(record, files);
  return record;
}

/** Takes a record out of reports, because the record `by` covers its commit too. */
export async function markSuperseded(folder: string, by: string): Promise<void> {
  await updateRecord(folder, ({ meta }) => {
    meta.superseded_by = by;
  });
}
