// Which stored objects a worktree's state still names, and so must survive pruning.

import * as v from "valibot";
import { isFile, namesIn } from "../disk.ts";
import type { LoopStore } from "./loop_store.ts";
import { copiesOf, readMirrored, writeMirrored } from "./mirrored_file.ts";
import type { StateFolder } from "./state_folder.ts";

function evidenceNeedsPath(folder: StateFolder): string {
  return `${folder.path}/evidence-needs.json`;
}

const NeedsSchema = v.record(v.string(), v.array(v.string()));

/** Each owner, such as a branch, has a list of its own. A list that is lost costs only precision in following findings. */
export function writeEvidenceNeeds(folder: StateFolder, owner: string, oids: Iterable<string>): void {
  const stored = readMirrored(evidenceNeedsPath(folder), NeedsSchema, "list of needed objects");
  const needs = new Map(stored.found === "value" ? Object.entries(stored.value) : []);
  const unique = [...new Set(oids)];
  if (String(needs.get(owner) ?? []) === String(unique)) return;
  if (unique.length > 0) needs.set(owner, unique);
  else needs.delete(owner);
  writeMirrored(evidenceNeedsPath(folder), JSON.stringify(Object.fromEntries(needs)));
}

/**
 * Takes whatever looks like an object id from the files that can name one. An id too many costs nothing, and a file
 * that is cut short still protects what it can.
 */
export function findNeededObjects(loops: LoopStore): Set<string> {
  const { folder } = loops;
  const inside = (name: string) => namesIn(`${folder.path}/${name}`).map((child) => `${folder.path}/${name}/${child}`);
  const paths = [loops.cachePath];
  for (const runId of loops.runsInUse()) paths.push(loops.runPaths(runId).run_record_path);
  for (const backup of inside("backups")) paths.push(...copiesOf(`${backup}/manifest.json`));
  paths.push(...copiesOf(evidenceNeedsPath(folder)), ...copiesOf(`${folder.path}/held-fix.json`));
  // State that has not been migrated yet keeps its readings and findings here.
  paths.push(`${folder.path}/ledger.json`, ...inside("reviews"));

  const needed = new Set<string>();
  for (const path of paths.filter(isFile)) {
    for (const [oid] of Deno.readTextFileSync(path).matchAll(/\b[0-9a-f]{40,64}\b/g)) needed.add(oid);
  }
  return needed;
}
