// Remembers which gates errored the last time that they ran in this worktree, for `doctor`.

import { builtinOf } from "../config/schema.ts";
import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../store/files.ts";
import { type GateError, GateErrorSchema } from "../store/formats/gate_error.ts";
import { folderKey, type StateFolder } from "../store/state_folder.ts";
import type { GateRun } from "./run_gate.ts";

/** It holds a file for each gate, so commands that run at once need no lock. */
const FOLDER = "gate-errors";

export async function noteLastErrors(state: StateFolder, runs: readonly GateRun[]): Promise<void> {
  const folder = `${state.path}/${FOLDER}`;
  const hasNews = exists(folder) || runs.some(({ result }) => result.outcome === "errored");
  if (state.readOnly || !hasNews) return;
  for (const { gate, result } of runs) {
    // None of these says whether the gate's command works now.
    if (builtinOf(gate) || result.cached || result.ci_refused || result.outcome === "skipped") continue;
    const path = await pathOf(state, gate.id);
    if (result.outcome === "errored") {
      Deno.mkdirSync(folder, PRIVATE_FOLDER);
      writeAtomically(path, formatJson({ schema: 1, id: gate.id, reason: result.reason ?? "" } satisfies GateError));
    } else {
      await Deno.remove(path).catch((error) => {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
      });
    }
  }
}

/** Why the gate's last run gave no verdict. Undefined when it gave one, or has never run. */
export async function lastError(state: StateFolder, id: string): Promise<string | undefined> {
  const path = await pathOf(state, id);
  if (!exists(path)) return undefined;
  try {
    return readRecord(path, GateErrorSchema, { what: "gate's error", hint: "" }).reason;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return "the reason can no longer be read";
  }
}

async function pathOf({ path }: StateFolder, id: string): Promise<string> {
  return `${path}/${FOLDER}/${await folderKey(id, id)}.json`;
}
