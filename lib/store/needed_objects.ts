// Which stored objects a worktree's state still names, and so must survive pruning.

import { exists, isFile, namesIn } from "../disk.ts";
import type { LoopStore } from "./loop_store.ts";
import { copiesOf, writeMirrored } from "./mirrored_file.ts";
import type { StateFolder } from "./state_folder.ts";

function evidenceNeedsPath(folder: StateFolder): string {
  return `${folder.path}/evidence-needs.json`;
}

export function writeEvidenceNeeds(folder: StateFolder, oids: Iterable<string>): void {
  writeMirrored(evidenceNeedsPath(folder), JSON.stringify([...new Set(oids)]));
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
  const evidenceNeeds = copiesOf(evidenceNeedsPath(folder)).filter(exists);
  paths.push(...evidenceNeeds);
  // State that has not been migrated yet keeps its readings and findings here.
  if (evidenceNeeds.length === 0) paths.push(`${folder.path}/ledger.json`, ...inside("reviews"));

  const needed = new Set<string>();
  for (const path of paths.filter(isFile)) {
    for (const [oid] of Deno.readTextFileSync(path).matchAll(/\b[0-9a-f]{40,64}\b/g)) needed.add(oid);
  }
  return needed;
}
