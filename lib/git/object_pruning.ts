// Removes from a private store the objects that nothing needs, whether they are loose or in packs.

import { inspectPath, namesIn } from "../disk.ts";
import { MIB } from "../limits.ts";
import { type Inventory, type ObjectFiles, stemOf } from "./object_files.ts";
import { expiryCutoff, type ObjectStore, removeUnlessGone } from "./object_store.ts";

type Amount = Inventory["kept"];

/** A store may grow by this much, beyond twice what the last pruning left. So each pruning is paid for by growth. */
const SLACK: Amount = { bytes: 8 * MIB, files: 200 };
/** This much of the newest objects stays, needed or not. */
const RECENT: Amount = { bytes: 4 * MIB, files: 50 };

function amountOf(files: ObjectFiles): Amount {
  let bytes = 0;
  for (const { size } of files.values()) bytes += size;
  return { bytes, files: files.size };
}

/** What a pruning has left. Objects that it spared only for being new do not count, or they would put the next one off. */
export function amountKept(left: ObjectFiles): Amount {
  return amountOf(new Map([...left].filter(([, { modified }]) => !isFromThisCommand(modified))));
}

export function isPruningDue(files: ObjectFiles, kept: Amount): boolean {
  const now = amountOf(files);
  return now.bytes > 2 * kept.bytes + SLACK.bytes || now.files > 2 * kept.files + SLACK.files;
}

/** No other command may be using the store. What this command wrote stays, since it may yet use it. */
export async function pruneObjects(store: ObjectStore, files: ObjectFiles, needed: ReadonlySet<string>): Promise<void> {
  const doomed = new Set<string>();
  const toRepack = new Set<string>();
  const recent: Amount = { bytes: 0, files: 0 };
  const cutoff = expiryCutoff();
  const newestFirst = [...files].sort(([, a], [, b]) => b.modified - a.modified);
  for (const [name, { size, modified }] of newestFirst) {
    const stem = stemOf(name);
    const isPack = name.startsWith("pack/");
    // A pack decides for its index, unless it is gone.
    if (isPack && !name.endsWith(".pack") && files.has(`${stem}.pack`)) continue;
    if (isFromThisCommand(modified)) continue;
    const oids = isPack ? await packedOids(store, stem, files) : [name.replace("/", "")];
    const stillNeeded = oids.filter((oid) => needed.has(oid));
    if (oids.length > 0 && stillNeeded.length === oids.length) continue;

    recent.bytes += size;
    recent.files += 1;
    if (recent.bytes <= RECENT.bytes && recent.files <= RECENT.files && modified >= cutoff) continue;
    doomed.add(stem);
    for (const oid of stillNeeded) toRepack.add(oid);
  }

  // The new pack comes first, so that a kill loses nothing.
  if (toRepack.size > 0) {
    const stdin = `${[...toRepack].join("\n")}\n`;
    const packId = await store.writer.text(["pack-objects", "--quiet", "--window=0", "objects/pack/pack"], { stdin });
    doomed.delete(`pack/pack-${packId.trim()}`);
  }
  for (const name of files.keys()) {
    if (doomed.has(stemOf(name))) removeUnlessGone(`${store.objectsDir}/${name}`);
  }
  removeLeftovers(store);
}

/** None, for a pack or an index that has lost its other half. */
async function packedOids(store: ObjectStore, stem: string, files: ObjectFiles): Promise<string[]> {
  if (!files.has(`${stem}.pack`) || !files.has(`${stem}.idx`)) return [];
  const listed = await store.writer.text(["show-index", `--object-format=${store.repository.objectFormat}`], {
    stdin: Deno.readFileSync(`${store.objectsDir}/${stem}.idx`),
  });
  return listed.match(/\b[0-9a-f]{40,64}\b/g) ?? [];
}

/** Removes the drafts of killed commands, and empty folders, each of which costs every later command a look. */
function removeLeftovers({ folder, objectsDir }: ObjectStore): void {
  const drafts = namesIn(`${folder}/tmp`).map((name) => `${folder}/tmp/${name}`);
  for (const child of Deno.readDirSync(objectsDir)) {
    if (!child.isDirectory) continue;
    const path = `${objectsDir}/${child.name}`;
    const names = namesIn(path);
    if (names.length === 0 && child.name !== "pack") removeUnlessGone(path);
    drafts.push(...names.filter((name) => /^\.?tmp[_-]/.test(name)).map((name) => `${path}/${name}`));
  }
  for (const draft of drafts) {
    if (!isFromThisCommand(inspectPath(draft)?.mtime?.getTime() ?? 0)) removeUnlessGone(draft);
  }
}

function isFromThisCommand(modified: number): boolean {
  return modified >= performance.timeOrigin;
}
