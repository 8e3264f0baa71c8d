// Turns the state of format version 1 into evidence, for all worktrees of a repository at once.
//
// It first works out a plan and stores it, and only then changes anything. Whichever command finds a stored plan
// carries it out again from the start, so a kill at any point loses nothing and doubles nothing.

import { dirname } from "pathe";
import { exists, remove } from "../../disk.ts";
import { ObjectStore } from "../../git/object_store.ts";
import { Workspace } from "../../snapshot/workspace.ts";
import type { MigrationPlan } from "../../store/formats/version_1.ts";
import { openStateFolder } from "../../store/state_folder.ts";
import { EvidenceStore } from "../evidence_store.ts";
import { FactFiles } from "../fact_files.ts";
import { convertAcceptance } from "./acceptance.ts";
import { Subjects } from "./contents.ts";
import { FactDrafts } from "./fact_drafts.ts";
import { assignIds } from "./ids.ts";
import { foldersWithOldState, type WorktreeFolder } from "./old_files.ts";
import { readOldWorktree } from "./old_state.ts";
import { carryOut, readPlan, storePlan } from "./plan.ts";
import { convertLoops } from "./loops.ts";
import { withLoopIds } from "./twins.ts";

export async function migrate(opened: EvidenceStore): Promise<EvidenceStore> {
  const store = await whereWritable(opened);
  await store.locked(async () => {
    const unfinished = readPlan(store);
    if (unfinished) await carryOut(store, unfinished);
    // Another command may have done the work while this one waited for the lock.
    const folders = await foldersWithOldState(store);
    if (folders.length === 0) return;
    const plan = await makePlan(store, folders);
    storePlan(store, plan);
    await carryOut(store, plan);
  });
  return store;
}

/** A query has not tried to write yet. If the home refuses, its state is copied to `.rereview/`, as for any command. */
async function whereWritable(store: EvidenceStore): Promise<EvidenceStore> {
  const { repository, settings, readOnly, loops: { folder } } = store.workspace;
  if (!readOnly) return store;
  const home = folder.isInHome ? dirname(dirname(folder.path)) : undefined;
  const options = { home, cacheDir: folder.isInHome ? undefined : folder.path };
  if ((await openStateFolder(repository, options)).path === folder.path) return store;
  return new EvidenceStore(await Workspace.open({ repository, settings }, { ...options, readOnly }), store.worktree);
}

async function makePlan(store: EvidenceStore, folders: readonly WorktreeFolder[]): Promise<MigrationPlan> {
  const { repository, settings } = store.workspace;
  const worktrees = await Promise.all(folders.map((folder) => readOldWorktree(folder, repository)));
  const stored = new FactFiles(store.path).list();
  const usedUp = stored.reduce((highest, { lastFindingNumber }) => Math.max(highest, lastFindingNumber), 0);
  const ids = assignIds(worktrees, usedUp);
  const plan: MigrationPlan = {
    schema: 1,
    first_number: await store.newestNumber() + 1,
    last_finding_number: ids.lastNumber,
    facts: [],
    acceptances: [],
    worktrees: [],
    warnings: worktrees.flatMap(({ warnings }) => warnings),
  };

  // Old objects are read through a store of its own, which passes over a damaged one and leaves nothing behind.
  const scratch = `${store.path}/migration-objects`;
  remove(scratch);
  const objects = new ObjectStore(scratch, repository);
  const subjects = new Subjects(objects);
  for (const worktree of worktrees) {
    const { key, path, acceptances } = worktree;
    objects.borrow([path, ...acceptances.map(({ folder }) => `${folder}/engine`)].map((at) => `${at}/store/objects`));

    const loopIds = ids.of(key, null);
    const ofLoops = new FactDrafts(subjects, loopIds, key, null);
    const states = await convertLoops(worktree, ofLoops);
    plan.facts = plan.facts.concat(ofLoops.facts);
    for (const acceptance of acceptances) {
      const { id } = acceptance.record;
      const drafts = new FactDrafts(subjects, withLoopIds(ids.of(key, id), loopIds), key, id);
      const firstNumber = plan.first_number + plan.facts.length;
      const record = await convertAcceptance(acceptance, drafts, {
        firstNumber,
        settings: await settings,
        loopFindings: worktree.ledger.findings,
      });
      plan.facts = plan.facts.concat(drafts.facts);
      plan.acceptances.push(record);
    }
    plan.worktrees.push({ key, archive: unusedArchiveName(path), ...states });
  }
  remove(scratch);
  return plan;
}

/** The earlier release may have been run again after a migration, and its second set of files is kept too. */
function unusedArchiveName(folder: string): string {
  let name = "version-1";
  for (let number = 2; exists(`${folder}/${name}`); number++) name = `version-1.${number}`;
  return name;
}
