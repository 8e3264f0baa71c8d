// Reads records into rows, which hold only what a report needs, so that thousands fit in memory.

import type { AnalysedChange, Analysis, RecordMeta, Tally } from "../store/formats/tracked_record.ts";
import { linesChanged } from "../track/lines/tallies.ts";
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

export interface RowFilter {
  /** Only records that were committed at or after this. */
  since?: Date;
  /** Only records that were written or changed in this span of time. */
  updated?: { after: string; until: string };
  /** Only the records of this repository. It goes by name, since a teammate's clone lies elsewhere. */
  repo?: string;
}

/** Oldest first. A commit that two folders hold, as teammates' homes may, counts once, by its latest record. */
export function readRows(folders: readonly string[], filter: RowFilter, options: LoadOptions = {}): Row[] {
  const rowsByKey = new Map<string, Row>();
  const replaced = new Set<Row>();
  for (const record of loadRecords(folders, options)) {
    if (!passesFilter(record.meta, filter)) continue;
    const { id, commit, rebased_to, updated_at, outcome } = record.meta;
    // An amend keeps the id, and a rebase names both commits. Discarded work has no commit of its own.
    const keys = outcome === "discarded" ? [id] : [id, commit, rebased_to ?? commit];
    const duplicates = keys.flatMap((key) => rowsByKey.get(key) ?? []);
    if (duplicates.some((duplicate) => duplicate.updated_at >= updated_at)) continue;
    const row = rowOf(record);
    for (const duplicate of duplicates) replaced.add(duplicate);
    for (const key of keys) rowsByKey.set(key, row);
  }
  const rows = [...new Set(rowsByKey.values())].filter((row) => !replaced.has(row));
  const sortKey = (row: Row) => row.committed_at + row.updated_at;
  return rows.sort((a, b) => sortKey(a) < sortKey(b) ? -1 : 1);
}

function passesFilter(meta: RecordMeta, { since, updated, repo }: RowFilter): boolean {
  // A commit's time is in whole seconds.
  if (since && Date.parse(meta.committed_at) < Math.floor(since.getTime() / 1000) * 1000) return false;
  if (updated && (meta.updated_at <= updated.after || meta.updated_at > updated.until)) return false;
  return repo === undefined || meta.repo === repo;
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
    follow_up: { added: sum(followedUp, ({ added }) => added), removed: sum(followedUp, ({ removed }) => removed) },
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
