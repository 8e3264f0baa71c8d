// Stores a migration's plan, and carries it out. Each step gives the same result when it is repeated.

import { dirname } from "pathe";
import { exists, isFile, namesIn, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { ObjectStore } from "../../git/object_store.ts";
import { isBlob } from "../../git/version.ts";
import { formatJson, NewerFormat, PRIVATE_FOLDER, readRecord, syncToDisk, writeDurably } from "../../store/files.ts";
import type { Acceptance } from "../../store/formats/acceptance.ts";
import type { Fact } from "../../store/formats/evidence.ts";
import { type MigrationPlan, MigrationPlanSchema } from "../../store/formats/version_1.ts";
import { copiesOf, writeMirrored } from "../../store/mirrored_file.ts";
import { writeEvidenceNeeds } from "../../store/needed_objects.ts";
import { StateFolder } from "../../store/state_folder.ts";
import type { EvidenceStore } from "../evidence_store.ts";
import { FactFiles } from "../fact_files.ts";
import { oldPathsIn, planPath } from "./old_files.ts";

export function storePlan(store: EvidenceStore, plan: MigrationPlan): void {
  writeDurably(planPath(store), JSON.stringify(plan));
}

/** Undefined when no migration was cut short. */
export function readPlan(store: EvidenceStore): MigrationPlan | undefined {
  const path = planPath(store);
  if (!exists(path)) return undefined;
  try {
    const options = { what: "plan of a migration", hint: "", maxBytes: Infinity };
    return readRecord(path, MigrationPlanSchema, options);
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof NewerFormat) throw error;
    store.warn(`${error.message}. The old state that is left is migrated again, which may list a finding twice`);
    remove(path);
    return undefined;
  }
}

/** The caller holds the evidence's lock. */
export async function carryOut(store: EvidenceStore, plan: MigrationPlan): Promise<void> {
  await writeFacts(store, plan);
  const moves: { folder: string; archive: string }[] = [];
  for (const { key, archive, files } of plan.worktrees) {
    const folder = stateFolderOf(store, key);
    if (folder === undefined) continue;
    for (const { name, text } of files) writeStateFile(`${folder}/${name}`, text);
    for (const record of plan.acceptances.filter(({ worktree }) => worktree === key)) {
      writeAcceptance(store, record, folder);
    }
    await keepObjects(store, folder, plan.facts.filter(({ worktree }) => worktree === key));
    syncToDisk(folder);
    moves.push({ folder, archive });
  }
  for (const folder of [store.path, dirname(store.path), dirname(dirname(store.path))]) syncToDisk(folder);

  for (const { folder, archive } of moves) moveOldFiles(folder, archive);
  remove(planPath(store));
  // A plan that came back after a power cut would overwrite newer state.
  syncToDisk(store.path);
  for (const warning of plan.warnings) store.warn(warning);
}

/** Undefined for another worktree, where `.rereview/` began as a copy of a home that had a plan. */
function stateFolderOf({ workspace: { loops: { folder } }, worktree }: EvidenceStore, key: string): string | undefined {
  if (folder.isInHome) return `${dirname(folder.path)}/${key}`;
  return key === worktree ? folder.path : undefined;
}

/** A fact's name follows from its number and content, so writing it again replaces it. */
async function writeFacts(store: EvidenceStore, plan: MigrationPlan): Promise<void> {
  const files = new FactFiles(store.path);
  for (const [position, fact] of plan.facts.entries()) {
    const place = { number: plan.first_number + position, lastFindingNumber: plan.last_finding_number };
    syncToDisk(`${files.folder}/${(await files.write(fact, place)).name}`);
  }
  syncToDisk(files.folder);
  // Appending nothing brings the index up to date.
  await store.append([]);
}

function writeStateFile(path: string, text: string): void {
  Deno.mkdirSync(dirname(path), PRIVATE_FOLDER);
  writeMirrored(path, text, { durable: true });
}

/** Verdicts keep their format. A damaged one is copied as it is, so that it still stops an earlier PASS from counting. */
function writeAcceptance(store: EvidenceStore, record: Acceptance, stateFolder: string): void {
  const from = `${stateFolder}/accept/${record.id}/verdicts`;
  const to = `${store.path}/accept/${record.id}`;
  Deno.mkdirSync(`${to}/verdicts`, PRIVATE_FOLDER);
  for (const name of namesIn(from).filter((name) => isFile(`${from}/${name}`))) {
    const path = `${to}/verdicts/${name}`;
    const bytes = Deno.readFileSync(`${from}/${name}`);
    for (const copy of name.endsWith(".json") ? copiesOf(path) : [path]) writeDurably(copy, bytes);
  }
  writeStateFile(`${to}/acceptance.json`, formatJson(record));
  syncToDisk(dirname(to));
}

/** Spares from pruning the versions that findings are followed from, and takes over those that an acceptance held. */
async function keepObjects(store: EvidenceStore, folder: string, facts: readonly Fact[]): Promise<void> {
  // These are the names under which a loop replaces its lists, once it records evidence of its own.
  const ownerOf = ({ loop, kind }: Fact) => `${loop} ${kind === "gate-run" ? "gates" : "reviews"}`;
  for (const [owner, owned] of Map.groupBy(facts, ownerOf)) {
    writeEvidenceNeeds(new StateFolder(folder), owner, blobsOf(owned));
  }
  for (const [acceptance, owned] of Map.groupBy(facts, ({ acceptance }) => acceptance)) {
    if (acceptance === null) continue;
    const objects = new ObjectStore(`${folder}/store`, store.workspace.repository);
    objects.borrow([`${folder}/accept/${acceptance}/engine/store/objects`]);
    await objects.keep(blobsOf(owned));
  }
}

function blobsOf(facts: readonly Fact[]): string[] {
  return facts.flatMap((fact) => {
    const versions = fact.changes.map(({ to }) => to);
    if (fact.kind === "ruling") { for (const { place } of fact.rulings) versions.push(place.version); }
    return versions.filter(isBlob).map(({ oid }) => oid);
  });
}

function moveOldFiles(folder: string, archive: string): void {
  for (const path of oldPathsIn(folder)) {
    Deno.mkdirSync(dirname(`${folder}/${archive}/${path}`), PRIVATE_FOLDER);
    Deno.renameSync(`${folder}/${path}`, `${folder}/${archive}/${path}`);
  }
  for (const emptied of [`${folder}/reviews`, `${folder}/accept`].filter(exists)) {
    if (namesIn(emptied).length === 0) remove(emptied);
    else syncToDisk(emptied);
  }
  syncToDisk(folder);
}
