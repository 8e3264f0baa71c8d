// Brings the home's copy of teammates' records in line with the remote.

import { TEAM_REFS, type TeamRemote } from "../../git/team_refs.ts";
import { MIB } from "../../limits.ts";
import {
  CLONE_NAME,
  SHARED_LIMITS,
  type SharedRecord,
  type SyncedRecord,
  type SyncState,
} from "../../store/formats/shared_record.ts";
import { count } from "../../wording.ts";
import { readIncoming } from "./incoming.ts";
import type { TeamFolder } from "./team_folder.ts";

export interface Fetched {
  clones: number;
  records: number;
  /** Of `records`: those that this sync brought, or changed. */
  new: number;
}

interface FetchRequest {
  /** The commit of each clone on the remote, but for this one. */
  others: ReadonlyMap<string, string>;
  /** Its `fetched` is brought up to date. */
  state: SyncState;
  warnings: string[];
}

export async function fetchRecords(
  remote: TeamRemote,
  folder: TeamFolder,
  { others, state, warnings }: FetchRequest,
): Promise<Fetched> {
  const clones = clonesToRead(others, { folder, warnings });
  for (const gone of new Set(folder.clones()).difference(new Set(clones))) folder.removeRecords(gone);
  const stored = new Map(clones.map((name) => [name, folder.readRecords(name)]));
  state.fetched = state.fetched.filter(({ name, commit }) => others.get(name) === commit && stored.get(name)?.isWhole);
  const current = new Set(state.fetched.map(({ name }) => name));
  const changed = clones.filter((name) => !current.has(name));
  const blobs = await remote.fetch(changed);

  const total: Fetched = { clones: 0, records: 0, new: 0 };
  let room = SHARED_LIMITS.teamBytes - clones.reduce((sum, name) => sum + folder.bytesOf(name), 0);
  // The smallest come first, so that huge files cannot crowd them out.
  for (const name of changed.sort((a, b) => (blobs.get(a)?.bytes ?? 0) - (blobs.get(b)?.bytes ?? 0))) {
    const ref = `${TEAM_REFS}/${name}`;
    const warn = (problem: string) =>
      warnings.push(`${problem}. If no teammate can fix it, run: git push ${remote.name} --delete ${ref}`);
    const blob = blobs.get(name);
    const free = room + folder.bytesOf(name);
    if (!blob) {
      warn(`${ref} holds no records, and is not read`);
    } else if (blob.bytes > Math.min(SHARED_LIMITS.cloneBytes, free)) {
      const { cloneBytes, teamBytes } = SHARED_LIMITS;
      warn(`${ref} is not read: the limit is ${cloneBytes / MIB} MiB for a clone, and ${teamBytes / MIB} MiB for all`);
    } else {
      const now = new Date();
      const { records, faults, isCutShort } = readIncoming(await remote.read(blob), now);
      if (faults.length === 0) state.fetched.push({ name, commit: others.get(name) ?? "" });
      else {
        const leftOut = `${count(faults.length, "line")}${isCutShort ? ", and all that follow," : ""}`;
        warn(`Left out ${leftOut} of ${ref}; the first because ${faults[0]}`);
      }
      const synced = withArrivalTimes(records, stored.get(name)?.records ?? [], now.toISOString());
      folder.writeRecords(name, synced);
      stored.set(name, { records: synced, isWhole: true });
      room = free - folder.bytesOf(name);
      total.new += synced.filter(({ synced_at }) => synced_at === now.toISOString()).length;
    }
  }
  for (const { records } of stored.values()) {
    total.records += records.length;
    if (records.length > 0) total.clones++;
  }
  return total;
}

/** Past the limit, the clones that are already known come first. */
function clonesToRead(
  others: ReadonlyMap<string, string>,
  { folder, warnings }: { folder: TeamFolder; warnings: string[] },
): string[] {
  const named = new Set([...others.keys()].filter((name) => CLONE_NAME.test(name)));
  const known = folder.clones().filter((name) => named.has(name));
  const clones = [...new Set([...known, ...named])].slice(0, SHARED_LIMITS.clones);
  if (clones.length < others.size) {
    const refs = count(others.size - clones.length, "ref");
    warnings.push(
      `Left out ${refs} under ${TEAM_REFS}/, for a name that no clone has, or as past the limit of ${SHARED_LIMITS.clones} clones`,
    );
  }
  return clones;
}

/** A report covers what arrived since the previous one, so a record that is unchanged keeps its time. */
function withArrivalTimes(
  records: readonly SharedRecord[],
  earlier: readonly SyncedRecord[],
  now: string,
): SyncedRecord[] {
  const times = new Map(earlier.map(({ record, synced_at }) => [JSON.stringify(record), synced_at]));
  return records.map((record) => ({ synced_at: times.get(JSON.stringify(record)) ?? now, record }));
}
