// Gathers the rows of a report: the user's own records, those in teammates' homes, and those that `sync` has fetched.

import { dirname } from "pathe";
import type { SyncedRecord } from "../store/formats/shared_record.ts";
import { findRepositories, type KnownRepository, type RecordPlaces } from "../track/sync/repositories.ts";
import { keysOf, newestOfEach, oldestFirst, readRows, type Row } from "./rows.ts";

/** Oldest first. `repo` is the name that the rows of `only` have. */
export async function readTeamRows(places: RecordPlaces): Promise<{ rows: Row[]; repo: string | undefined }> {
  const { home, only, warnings } = places;
  const repositories = await findRepositories(places);
  const names = new Map<string, string>();
  const folders = repositories.flatMap(({ name, clones }) =>
    clones.flatMap(({ recordFolders }) => {
      names.set(dirname(recordFolders[0] ?? ""), name);
      return recordFolders;
    })
  );
  const local = withoutImportsOfTracked(readRows(folders, {}, { warnings, repairIn: home }));
  for (const row of local) row.repo = names.get(dirname(row.folder)) ?? row.repo;

  // Nothing from the remote takes the place of a record on this machine, whatever time it claims.
  const taken = new Set(local.flatMap(keysOf));
  const importedHere = new Set(local.filter(isImported).map(({ commit }) => commit));
  const isTaken = (row: Row) =>
    keysOf(row).some((key) => taken.has(key) || importedHere.has(key)) || (isImported(row) && taken.has(row.commit));
  const synced = repositories.flatMap((repository) =>
    withoutImportsOfTracked(newestOfEach(syncedRows(repository, warnings).filter((row) => !isTaken(row))))
  );
  return { rows: oldestFirst([...local, ...synced]), repo: only && repositories[0]?.name };
}

function isImported({ source }: Row): boolean {
  return source === "transcripts";
}

/** An import holds one person's part of a commit, but any other record holds all of it. */
function withoutImportsOfTracked(rows: readonly Row[]): Row[] {
  const tracked = new Set(rows.filter((row) => !isImported(row)).flatMap(keysOf));
  return rows.filter((row) => !isImported(row) || !tracked.has(row.commit));
}

function syncedRows({ name: repo, clones }: KnownRepository, warnings: string[]): Row[] {
  return clones.flatMap(({ synced }) => synced ?? []).flatMap(({ folder, root }) =>
    folder.clones().flatMap((clone) => {
      const { records, isWhole } = folder.readRecords(clone);
      if (!isWhole) warnings.push(`Some synced records of ${repo} are damaged, and left out. Run there: rereview sync`);
      return records.map((record) => rowOf(record, { repo, root }));
    })
  );
}

function rowOf({ synced_at, record: { schema: _, ...record } }: SyncedRecord, place: Pick<Row, "repo" | "root">): Row {
  return {
    ...record,
    ...place,
    synced_at,
    subject: record.outcome === "discarded" ? "Thrown away, and never committed" : "A teammate's commit",
    folder: "",
    follow_up_commits: [],
    changes: record.changes.map((change) => ({ ...change, evidence: "", root_cause: "" })),
    calls: 0,
    cost_usd: null,
  };
}
