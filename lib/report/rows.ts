// Reads records into rows, which hold only what a report needs, so that thousands fit in memory.

import type { AnalysedChange, Analysis, RecordMeta, Tally } from "../store/formats/tracked_record.ts";
import { linesChanged } from "../track/lines/tallies.ts";
import { readCorrections } from "../track/records/correction_files.ts";
import { type LoadOptions, loadRecords, type StoredRecord } from "../track/records/record_store.ts";

/** One record. `report --json` prints these as they are. */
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
    | "corrections"
    | "writers"
    | "person"
    | "source"
    | "outcome"
  > {
  /** Empty for a synced record, of which this machine has no patches and no feedback. */
  folder: string;
  /** When `sync` fetched this version of it. Null for any other record. */
  synced_at: string | null;
  follow_up: Tally;
  follow_up_commits: string[];
  /** The lines that review changed in each file, follow-ups included. */
  reworked_files: [path: string, lines: number][];
  /** The corrected lines in each file, at any stage. Empty where `corrections` is null. */
  corrected_files: [path: string, lines: number][];
  analysis: Analysis["status"];
  changes: AnalysedChange[];
  calls: number;
  cost_usd: number | null;
}

/** Oldest first. */
export function readRows(folders: readonly string[], period: Period, options: LoadOptions = {}): Row[] {
  return rowsInPeriod(oldestFirst(newestOfEach(Array.from(loadRecords(folders, options), rowOf))), period);
}

export interface Period {
  /** Only records that were committed at or after this. */
  since?: Date;
  /** Only records that were written, changed or fetched in this span of time. */
  updated?: { after: string; until: string };
}

export function rowsInPeriod(rows: readonly Row[], { since, updated }: Period): Row[] {
  return rows.filter(({ committed_at, updated_at, synced_at }) => {
    // A commit's time is in whole seconds.
    if (since && Date.parse(committed_at) < Math.floor(since.getTime() / 1000) * 1000) return false;
    const knownSince = synced_at ?? updated_at;
    return !updated || (knownSince > updated.after && knownSince <= updated.until);
  });
}

/** An amend keeps the id, and a rebase names both commits. Discarded work has no commit, and imports can share one. */
export function keysOf({ id, commit, rebased_to, outcome, source }: Row): string[] {
  return outcome === "discarded" || source === "transcripts" ? [id] : [id, commit, rebased_to ?? commit];
}

/** A commit that has two records, as in two teammates' homes, counts once, by its latest. */
export function newestOfEach(rows: readonly Row[]): Row[] {
  const rowsByKey = new Map<string, Row>();
  const kept = new Set<Row>();
  for (const row of rows) {
    const keys = keysOf(row);
    const duplicates = keys.flatMap((key) => rowsByKey.get(key) ?? []);
    if (duplicates.some((duplicate) => duplicate.updated_at >= row.updated_at)) continue;
    for (const duplicate of duplicates) kept.delete(duplicate);
    for (const key of keys) rowsByKey.set(key, row);
    kept.add(row);
  }
  return [...kept];
}

export function oldestFirst(rows: readonly Row[]): Row[] {
  const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
  return rows.toSorted((a, b) => compare(a.committed_at, b.committed_at) || compare(a.updated_at, b.updated_at));
}

function rowOf({ folder, meta, analysis }: StoredRecord): Row {
  const reviewed = meta.files.map(({ path, lines }) => ({ path, ...lines.review }));
  const followedUp = meta.follow_ups.flatMap(({ files }) => files);
  const reworked = new Map<string, number>();
  for (const file of [...reviewed, ...followedUp]) {
    const lines = linesChanged(file);
    if (lines > 0) reworked.set(file.path, (reworked.get(file.path) ?? 0) + lines);
  }
  const costs = analysis.calls.flatMap(({ cost_usd }) => cost_usd ?? []);
  return {
    id: meta.id,
    repo: meta.repo,
    commit: meta.commit,
    rebased_to: meta.rebased_to,
    subject: meta.subject,
    committed_at: meta.committed_at,
    pass_through: meta.pass_through,
    lines: meta.lines,
    agents: meta.agents,
    feedback_count: meta.feedback_count,
    corrections: meta.corrections,
    writers: meta.writers,
    person: meta.person,
    source: meta.source,
    outcome: meta.outcome,
    folder,
    synced_at: null,
    follow_up: { added: sum(followedUp, ({ added }) => added), removed: sum(followedUp, ({ removed }) => removed) },
    follow_up_commits: meta.follow_ups.map(({ commit }) => commit),
    updated_at: meta.updated_at,
    root: meta.root,
    reworked_files: [...reworked],
    corrected_files: meta.corrections?.corrected ? correctedFiles(folder) : [],
    analysis: analysis.status,
    changes: analysis.changes,
    calls: analysis.calls.length,
    cost_usd: costs.length > 0 ? sum(costs, (cost) => cost) : null,
  };
}

function correctedFiles(folder: string): Row["corrected_files"] {
  const byPath = Map.groupBy(readCorrections(folder), ({ path }) => path);
  return [...byPath].map(([path, runs]) => [path, sum(runs, ({ written }) => written.length)]);
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
