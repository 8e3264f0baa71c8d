// Remembers what gates reported on a base. It only saves time: a file that is damaged, old or gone means another run.

import * as v from "valibot";
import { digestValue } from "../../digest.ts";
import { inspectPath, namesIn } from "../../disk.ts";
import { removeUnlessGone } from "../../git/object_store.ts";
import { LIMITS } from "../../limits.ts";
import { CHECKOUTS_FOLDER, markUsed } from "../../snapshot/checkout/prune.ts";
import { PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import { Strings } from "../../store/formats/content.ts";
import type { StateFolder } from "../../store/state_folder.ts";

const RecordSchema = v.object({ findings: Strings, checksum: v.string() });

/** A tool that is installed outside the repository can be upgraded in ways that no key shows. */
const TRUSTED_FOR_MS = 24 * 3600 * 1000;

export class RememberedRuns {
  /** Beside the checkouts, so that it is pruned with them. */
  readonly #folder: string;

  constructor(private readonly state: StateFolder) {
    this.#folder = `${state.path}/${CHECKOUTS_FOLDER}/base-results`;
  }

  async read(key: string): Promise<string[] | undefined> {
    const path = this.#pathOf(key);
    if (Date.now() - writtenAt(path) > TRUSTED_FOR_MS) return undefined;
    try {
      const { findings, checksum } = readRecord(path, RecordSchema, { what: "result", hint: "" });
      return checksum === await digestValue([key, findings]) ? findings : undefined;
    } catch {
      return undefined;
    }
  }

  async write(key: string, findings: readonly string[]): Promise<void> {
    const text = JSON.stringify({ findings, checksum: await digestValue([key, findings]) });
    if (this.state.readOnly || text.length > LIMITS.baseResultBytes) return;
    try {
      Deno.mkdirSync(this.#folder, PRIVATE_FOLDER);
      Deno.writeTextFileSync(`${this.#folder}/lock`, "");
      markUsed(this.#folder);
      removeUnlessGone(this.#pathOf(key));
      writeAtomically(this.#pathOf(key), text);
      const paths = namesIn(this.#folder).filter((name) => name !== "lock").map((name) => `${this.#folder}/${name}`);
      const newestFirst = paths.sort((a, b) => writtenAt(b) - writtenAt(a));
      for (const path of newestFirst.slice(LIMITS.baseResults)) removeUnlessGone(path);
    } catch {
      // The comparison has been made, and a full disk must not undo it.
    }
  }

  #pathOf(key: string): string {
    return `${this.#folder}/${key.slice(-32)}.json`;
  }
}

function writtenAt(path: string): number {
  return inspectPath(path)?.mtime?.getTime() ?? 0;
}
