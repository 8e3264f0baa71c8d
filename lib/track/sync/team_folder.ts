// What `sync` keeps in the home for one clone: its state, and a file of records for each teammate's clone.

import { basename } from "pathe";
import * as v from "valibot";
import { exists, inspectPath, namesIn, remove } from "../../disk.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically, writeDurably } from "../../store/files.ts";
import {
  type SyncedRecord,
  SyncedRecordSchema,
  type SyncState,
  SyncStateSchema,
} from "../../store/formats/shared_record.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { recordsFolder } from "../records/record_store.ts";

const ENDING = ".jsonl";

export class TeamFolder {
  private constructor(readonly path: string) {}

  static async of(home: string, commonDir: string): Promise<TeamFolder> {
    return new TeamFolder(`${home}/team/${basename(await recordsFolder(home, commonDir))}`);
  }

  static all(home: string): TeamFolder[] {
    return namesIn(`${home}/team`).map((name) => new TeamFolder(`${home}/team/${name}`));
  }

  lock(): Promise<Disposable> {
    Deno.mkdirSync(this.path, PRIVATE_FOLDER);
    return new StateFolder(this.path).lock(".lock");
  }

  /** Undefined before the first sync. */
  readState(): SyncState | undefined {
    const path = `${this.path}/sync.json`;
    if (!exists(path)) return undefined;
    const hint = "Remove it, then run rereview sync in its repository, with --share if you shared";
    return readRecord(path, SyncStateSchema, { what: "sync state", kind: "broken", hint });
  }

  writeState(state: SyncState): void {
    writeDurably(`${this.path}/sync.json`, formatJson(state));
  }

  clones(): string[] {
    return namesIn(this.path).filter((name) => name.endsWith(ENDING)).map((name) => basename(name, ENDING));
  }

  /** `isWhole` is false if the file is missing or has a damaged line. The next sync then fetches it again. */
  readRecords(clone: string): { records: SyncedRecord[]; isWhole: boolean } {
    const path = this.#pathOf(clone);
    if (!exists(path)) return { records: [], isWhole: false };
    const lines = Deno.readTextFileSync(path).split("\n").filter(Boolean);
    const records = lines.flatMap((line) => {
      const parsed = v.safeParse(SyncedLine, line, { abortEarly: true });
      return parsed.success ? [parsed.output] : [];
    });
    return { records, isWhole: records.length === lines.length };
  }

  writeRecords(clone: string, records: readonly SyncedRecord[]): void {
    writeAtomically(this.#pathOf(clone), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }

  bytesOf(clone: string): number {
    return inspectPath(this.#pathOf(clone))?.size ?? 0;
  }

  removeRecords(clone: string): void {
    remove(this.#pathOf(clone));
  }

  #pathOf(clone: string): string {
    return `${this.path}/${clone}${ENDING}`;
  }
}

const SyncedLine = v.pipe(v.string(), v.parseJson(), SyncedRecordSchema);
