import { digestValue } from "../digest.ts";
import { exists } from "../disk.ts";
import type { Repository } from "../git/repository.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "./files.ts";
import { type Cache, CacheSchema } from "./formats/cache.ts";
import { type Loop, LoopSchema } from "./formats/loop.ts";
import { type RunRecord, RunRecordSchema, type SnapshotDocument } from "./formats/pass.ts";
import type { StateFolder } from "./state_folder.ts";

const START_AGAIN = { kind: "broken", hint: "Start a new loop with: rereview snapshot --restart" } as const;

export interface RunFiles {
  snapshot: SnapshotDocument;
  record: RunRecord;
  /** Already redacted. */
  config: unknown;
}

/** The stored loop of one worktree and branch, and the runs that it points to. */
export class LoopStore {
  private constructor(readonly folder: StateFolder, readonly key: string) {}

  static async open(folder: StateFolder, { root, branch }: Repository): Promise<LoopStore> {
    return new LoopStore(folder, (await digestValue([root, branch])).slice(7, 31));
  }

  get #loopPath(): string {
    return `${this.folder.path}/loops/${this.key}.json`;
  }

  get ledgerPath(): string {
    return `${this.folder.path}/ledger.json`;
  }

  readLoop(): Loop | undefined {
    if (!exists(this.#loopPath)) return undefined;
    return readRecord(this.#loopPath, LoopSchema, { what: "loop file", ...START_AGAIN });
  }

  writeLoop(loop: Loop): void {
    Deno.mkdirSync(`${this.folder.path}/loops`, PRIVATE_FOLDER);
    writeAtomically(this.#loopPath, `${JSON.stringify(loop)}\n`);
  }

  runPaths(runId: string): { snapshot_path: string; run_record_path: string } {
    const folder = `${this.folder.path}/runs/${runId}`;
    return { snapshot_path: `${folder}/snapshot.json`, run_record_path: `${folder}/run-record.json` };
  }

  /** Undefined when the user has cleared the run away, which only means that nothing of it can be reused. */
  readRun(runId: string | null | undefined): RunRecord | undefined {
    const path = runId && this.runPaths(runId).run_record_path;
    return path && exists(path) ? readRecord(path, RunRecordSchema, { what: "run record", ...START_AGAIN }) : undefined;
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
      return readRecord(`${this.folder.path}/cache.json`, CacheSchema, { what: "cache", ...START_AGAIN });
    } catch {
      // It only saves time, and is written anew.
      return undefined;
    }
  }

  writeCache(cache: Cache): void {
    writeAtomically(`${this.folder.path}/cache.json`, JSON.stringify(cache));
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
  ].map((line) => `${line.replace(/[\r\n]/g, " ")}\n`).join("");
}
