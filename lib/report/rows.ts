import { exists } from "../disk.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../store/files.ts";
import {
  type AnalysedChange,
  type Analysis,
  type RecordMeta,
  ReportMarkSchema,
  type Tally,
} from "../store/formats/tracked_record.ts";
import { sizeOf } from "../track/lines/measure.ts";
import { loadRecords, type StoredRecord } from "../track/records/record_store.ts";
import { shellWord } from "../wording.ts";

/** A record, as small as a report can have it. */
export interface Row extends
  Pick<
    RecordMeta,
    | "id"
    | "repo"
    | "commit"
    | "rebased_to"
    | "subject"
    | "committed_at"
    | "updated_at"
    | "root"
    | "pass_through"
    | "lines"
    | "agents"
    | "feedback_count"
  > {
  folder: string;
  follow_up: Tally;
  follow_up_commits: string[];
  /** The lines that review changed in each file, follow-ups included. */
  reworked_files: [path: string, lines: number][];
  analysis: Analysis["status"];
  changes: AnalysedChange[];
  calls: number;
  cost_usd: number | null;
}

export interface Selection {
  /** Committed at or after this. */
  since?: Date;
  /** Written or changed after the first time, and up to the second. */
  updated?: readonly [string, string];
  /** By name, since a teammate's clone lies elsewhere. */
  repo?: string;
}

/** Oldest first. A commit that two folders hold, as teammates' homes may, counts once, by its latest record. */
export function readRows(folders: readonly string[], { since, updated, repo }: Selection, warnings: string[]): Row[] {
  const rows = new Map<string, Row>();
  const replaced = new Set<Row>();
  for (const record of loadRecords(folders, warnings)) {
    const { committed_at, updated_at, commit, rebased_to } = record.meta;
    if (since && Date.parse(committed_at) < Math.floor(since.getTime() / 1000) * 1000) continue;
    if (updated && (updated_at <= updated[0] || updated_at > updated[1])) continue;
    if (repo !== undefined && record.meta.repo !== repo) continue;
    // An amend keeps the id, and a rebase names both commits.
    const keys = [record.meta.id, commit, rebased_to ?? commit];
    const twins = keys.flatMap((key) => rows.get(key) ?? []);
    if (twins.some((twin) => twin.updated_at >= updated_at)) continue;
    const row = rowOf(record);
    for (const twin of twins) replaced.add(twin);
    for (const key of keys) rows.set(key, row);
  }
  const order = (row: Row) => row.committed_at + row.updated_at;
  return [...new Set(rows.values())].filter((row) => !replaced.has(row)).sort((a, b) => order(a) < order(b) ? -1 : 1);
}

function rowOf({ folder, meta, analysis }: StoredRecord): Row {
  const { id, repo, commit, rebased_to, subject, committed_at, pass_through, lines, agents, feedback_count } = meta;
  const followed = meta.follow_ups.flatMap(({ files }) => files);
  const reworked = new Map<string, number>();
  for (const { path, ...tally } of [...meta.files.map(({ path, lines }) => ({ path, ...lines.review })), ...followed]) {
    if (sizeOf(tally) > 0) reworked.set(path, (reworked.get(path) ?? 0) + sizeOf(tally));
  }
  const costs = analysis.calls.flatMap(({ cost_usd }) => cost_usd ?? []);
  return {
    ...{ id, repo, commit, rebased_to, subject, committed_at, pass_through, lines, agents, feedback_count, folder },
    follow_up: { added: sum(followed, ({ added }) => added), removed: sum(followed, ({ removed }) => removed) },
    follow_up_commits: meta.follow_ups.map(({ commit }) => commit),
    updated_at: meta.updated_at,
    root: meta.root,
    reworked_files: [...reworked],
    analysis: analysis.status,
    changes: analysis.changes,
    calls: analysis.calls.length,
    cost_usd: costs.length > 0 ? sum(costs, (cost) => cost) : null,
  };
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** Where the previous default report ended. Empty before the first. */
export function readReportMark(home: string): string {
  const path = `${home}/reports/previous.json`;
  const hint = `Start from the first record again with: rm ${shellWord(path)}`;
  return exists(path) ? readRecord(path, ReportMarkSchema, { what: "report mark", kind: "broken", hint }).until : "";
}

export function moveReportMark(home: string, until: string): void {
  Deno.mkdirSync(`${home}/reports`, PRIVATE_FOLDER);
  writeAtomically(`${home}/reports/previous.json`, formatJson({ schema: 1, until }));
}
