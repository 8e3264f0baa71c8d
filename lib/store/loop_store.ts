// The stored loop of one worktree and branch, the runs that it points to, and the cache. Damage to any of them is
// never an error: what can be rebuilt is rebuilt, and a warning says what was lost.

import type * as v from "valibot";
import { digestValue } from "../digest.ts";
import { exists, namesIn } from "../disk.ts";
import { Failure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { printable, withoutCiCommands } from "../printable.ts";
import { formatJson, NewerFormat, PRIVATE_FOLDER, readRecord, writeAtomically } from "./files.ts";
import { type Cache, CacheSchema } from "./formats/cache.ts";
import { type Loop, LoopSchema } from "./formats/loop.ts";
import { type RunRecord, RunRecordSchema, type SnapshotDocument, SnapshotSchema } from "./formats/pass.ts";
import { readMirrored, writeMirrored } from "./mirrored_file.ts";
import { loopFromRun, recordFromSnapshot } from "./rebuild.ts";
import type { StateFolder } from "./state_folder.ts";

export interface RunFiles {
  snapshot: SnapshotDocument;
  record: RunRecord;
  /** Already redacted. */
  config: unknown;
}

export class LoopStore {
  /** True once this command has asked for a pass whose content is lost to damage. */
  hasLostPass = false;

  private constructor(
    readonly folder: StateFolder,
    readonly key: string,
    private readonly place: Pick<Repository, "root" | "branch">,
    /** The damage that this command has met, each once. */
    readonly warnings: string[] = [],
  ) {}

  static async open(folder: StateFolder, { root, branch }: Pick<Repository, "root" | "branch">): Promise<LoopStore> {
    return new LoopStore(folder, (await digestValue([root, branch])).slice(7, 31), { root, branch });
  }

  /** Another loop of this worktree. `name` stands in the place of a branch, and must be none that a branch could have. */
  async named(name: string): Promise<LoopStore> {
    const { key, place } = await LoopStore.open(this.folder, { root: this.place.root, branch: name });
    return new LoopStore(this.folder, key, place, this.warnings);
  }

  /** The branch that the loop is on, or the name that it was given. */
  get branch(): string | null {
    return this.place.branch;
  }

  warn(warning: string): void {
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  get #loopPath(): string {
    return `${this.folder.path}/loops/${this.key}.json`;
  }

  get cachePath(): string {
    return `${this.folder.path}/cache.json`;
  }

  readLoop(): Loop | undefined {
    const read = readMirrored(this.#loopPath, LoopSchema, "loop file");
    if (read.found === "value") return read.value;
    if (read.found === "nothing") return undefined;
    const rebuilt = this.#rebuildLoop();
    const outcome = rebuilt
      ? "The loop is rebuilt from its last snapshot; give --config and --rule-file again if it had them"
      : "A new loop starts; to review commits that the old one covered, add --base REV";
    this.warn(`${read.problem}. ${outcome}`);
    if (!rebuilt) this.hasLostPass = true;
    return rebuilt;
  }

  /** The file is mirrored, because losing the pinned base would take committed work out of review. */
  writeLoop(loop: Loop): void {
    Deno.mkdirSync(`${this.folder.path}/loops`, PRIVATE_FOLDER);
    writeMirrored(this.#loopPath, `${JSON.stringify(loop)}\n`);
  }

  #rebuildLoop(): Loop | undefined {
    const newestTwo: RunRecord[] = [];
    // Run ids start with their time.
    for (const runId of namesIn(`${this.folder.path}/runs`).reverse()) {
      const record = this.#readOrRebuildRun(runId).record;
      if (record?.loop?.worktree !== this.place.root || record.loop.branch !== this.place.branch) continue;
      newestTwo.push(record);
      if (newestTwo.length === 2) break;
    }
    const [last, before] = newestTwo;
    return last && loopFromRun(last, before);
  }

  /** The runs that a loop of this worktree, on any branch, may still compare with. */
  runsInUse(): Set<string> {
    const runIds = new Set<string>();
    for (const name of namesIn(`${this.folder.path}/loops`)) {
      const text = Deno.readTextFileSync(`${this.folder.path}/loops/${name}`);
      for (const [, runId = ""] of text.matchAll(/"(?:last|previous|reviewed)_run":"([\w-]+)"/g)) runIds.add(runId);
    }
    return runIds;
  }

  runPaths(runId: string): { snapshot_path: string; run_record_path: string } {
    const folder = `${this.folder.path}/runs/${runId}`;
    return { snapshot_path: `${folder}/snapshot.json`, run_record_path: `${folder}/run-record.json` };
  }

  /**
   * Undefined when the user has cleared the run away. A damaged record is rebuilt without its `content`. Either only
   * means that nothing of that pass can be reused.
   */
  readRun(runId: string | null | undefined): RunRecord | undefined {
    if (!runId) return undefined;
    const { record, problem } = this.#readOrRebuildRun(runId);
    if (problem) this.warn(`${problem}. Nothing of that snapshot is reused`);
    // A rebuilt record stays without content when a gate run stores it again.
    if (problem || (record && !record.content)) this.hasLostPass = true;
    return record;
  }

  #readOrRebuildRun(runId: string): { record?: RunRecord; problem?: string } {
    const { run_record_path: recordPath, snapshot_path: snapshotPath } = this.runPaths(runId);
    if (!exists(recordPath) && !exists(snapshotPath)) return {};
    const record = readUnlessDamaged(recordPath, RunRecordSchema, "run record");
    if ("value" in record) return { record: record.value };
    const snapshot = readUnlessDamaged(snapshotPath, SnapshotSchema, "snapshot");
    if ("value" in snapshot) return { record: recordFromSnapshot(runId, snapshot.value), problem: record.problem };
    return record;
  }

  writeRun({ snapshot, record, config }: RunFiles): void {
    const folder = this.#runFolder(record.run_id);
    writeAtomically(`${folder}/snapshot.json`, formatJson(snapshot));
    writeAtomically(`${folder}/gates.json`, formatJson(config));
    writeAtomically(`${folder}/summary.md`, summarise(record));
    this.writeRecord(record);
  }

  writeRecord(record: RunRecord): void {
    writeAtomically(`${this.#runFolder(record.run_id)}/run-record.json`, formatJson(record));
  }

  #runFolder(runId: string): string {
    const folder = `${this.folder.path}/runs/${runId}`;
    Deno.mkdirSync(folder, PRIVATE_FOLDER);
    return folder;
  }

  readCache(): Cache | undefined {
    try {
      return readRecord(this.cachePath, CacheSchema, { what: "cache", hint: "" });
    } catch {
      // It only saves time, and is written anew.
      return undefined;
    }
  }

  writeCache(cache: Cache): void {
    writeAtomically(this.cachePath, JSON.stringify(cache));
  }
}

function readUnlessDamaged<S extends v.GenericSchema>(
  path: string,
  schema: S,
  what: string,
): { value: v.InferOutput<S> } | { problem: string } {
  try {
    return { value: readRecord(path, schema, { what, kind: "broken", hint: "" }) };
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof NewerFormat) throw error;
    return { problem: error.message };
  }
}

/** UTC `YYYYMMDD-HHMMSS-ffffff-`, then the start of the snapshot's hash. */
export function newRunId(snapshotId: string): string {
  const digits = new Date().toISOString().replace(/\D/g, "");
  const microseconds = String(Math.floor(performance.now() * 1000) % 1000).padStart(3, "0");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}${microseconds}-${snapshotId.slice(7, 15)}`;
}

function summarise(record: RunRecord): string {
  return [
    `Status: ${record.stop_decision}`,
    `Mode: ${record.mode}`,
    `Pass: ${record.pass}`,
    `Snapshot: ${record.snapshot_id}`,
    `Config sources: ${record.config_sources?.join(", ")}`,
    `Local override applied: ${record.local_override_applied ? "True" : "False"}`,
    `Must reload: ${record.must_reload.join(", ")}`,
    `Planned gates: ${record.planned_gates.join(", ")}`,
  ].map((line) => `${withoutCiCommands(printable(line))}\n`).join("");
}
