import { exists } from "../disk.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../record/files.ts";
import {
  type AnalysedChange,
  type Analysis,
  type RecordMeta,
  ReportMarkSchema,
  type Tally,
} from "../record/formats/tracked_record.ts";
import { sizeOf } from "../track/measure.ts";
import { loadRecords, type StoredRecord } from "../track/records.ts";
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
    | "pass_through"
    | "lines"
    | "agents"
    | "feedback_count"
  > {
  folder: string;
  follow_up: Tally;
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
}

/** Oldest first. A commit that two folders hold, as teammates' homes may, counts once, by its latest record. */
export function readRows(folders: readonly string[], { since, updated }: Selection, warnings: string[]): Row[] {
  const rows = new Map<string, { row: Row; updatedAt: string }>();
  for (const record of loadRecords(folders, warnings)) {
    const { committed_at, updated_at, commit, rebased_to } = record.meta;
    if (since && Date.parse(committed_at) < Math.floor(since.getTime() / 1000) * 1000) continue;
    if (updated && (updated_at <= updated[0] || updated_at > updated[1])) continue;
    const twin = rows.get(commit) ?? rows.get(rebased_to ?? "");
    if (twin && twin.updatedAt >= updated_at) continue;
    const entry = Object.assign(twin ?? {}, { row: rowOf(record), updatedAt: updated_at });
    for (const key of [commit, rebased_to ?? commit]) rows.set(key, entry);
  }
  return [...new Set(rows.values())].sort((a, b) =>
    a.row.committed_at + a.updatedAt < b.row.committed_at + b.updatedAt ? -1 : 1
  ).map(({ row }) => row);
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
  const mend = `Start from the first record again with: rm ${shellWord(path)}`;
  return exists(path) ? readRecord(path, ReportMarkSchema, { what: "report mark", kind: "broken", mend }).until : "";
}

export function moveReportMark(home: string, until: string): void {
  Deno.mkdirSync(`${home}/reports`, PRIVATE_FOLDER);
  writeAtomically(`${home}/reports/previous.json`, formatJson({ schema: 1, until }));
}
