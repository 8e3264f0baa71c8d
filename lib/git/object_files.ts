// The files in which a private store keeps its objects, and how to tell that one is damaged. Git dies on some damage
// and does not notice the rest, so the files are checked before git reads them.
//
// A store's inventory holds the size and time of each file that is known to be sound. Only a file that differs from it
// is read, which keeps the check cheap enough for every command.

import * as v from "valibot";
import { toHex } from "../digest.ts";
import { inspectPath } from "../disk.ts";
import { gitHash } from "./object_id.ts";

const LOOSE_NAME = /^[0-9a-f]{2}\/[0-9a-f]{38,62}$/;
const PACK_NAME = /^pack\/pack-([0-9a-f]{40,64})\.(pack|idx|rev)$/;

export interface ObjectFile {
  size: number;
  /** In milliseconds. Git renews it when it is asked to write the object again. */
  modified: number;
}

/** By the path below the objects folder, such as `ab/cdef…` or `pack/pack-….idx`. */
export type ObjectFiles = Map<string, ObjectFile>;

const InventorySchema = v.object({
  /** `SIZE:TIME`, by name. */
  files: v.record(v.string(), v.string()),
  /** How much the last pruning left. */
  kept: v.object({ bytes: v.number(), files: v.number() }),
});
export type Inventory = v.InferOutput<typeof InventorySchema>;

export function inventoryPath(objectsDir: string): string {
  return `${objectsDir}/inventory.json`;
}

export function inventoryEntry({ size, modified }: ObjectFile): string {
  return `${size}:${modified}`;
}

function readInventory(objectsDir: string): Inventory | undefined {
  try {
    return v.parse(InventorySchema, JSON.parse(Deno.readTextFileSync(inventoryPath(objectsDir))));
  } catch {
    // Without it, every file is checked, and it is written anew.
    return undefined;
  }
}

/** Leaves out git's drafts, which another command may still be writing. */
export function listObjectFiles(objectsDir: string): ObjectFiles {
  const files: ObjectFiles = new Map();
  if (!inspectPath(objectsDir)) return files;
  for (const folder of Deno.readDirSync(objectsDir)) {
    if (!folder.isDirectory) continue;
    for (const entry of Deno.readDirSync(`${objectsDir}/${folder.name}`)) {
      const name = `${folder.name}/${entry.name}`;
      if (!LOOSE_NAME.test(name) && !PACK_NAME.test(name)) continue;
      const info = inspectPath(`${objectsDir}/${name}`);
      if (info) files.set(name, { size: info.size, modified: info.mtime?.getTime() ?? 0 });
    }
  }
  return files;
}

/** The name without its ending, which a pack shares with its index. A loose object's name has no ending. */
export function stemOf(name: string): string {
  return name.replace(/\.\w+$/, "");
}

export interface CheckedFiles {
  sound: ObjectFiles;
  /** A pack and its index are listed together, since neither is of use alone. */
  damaged: string[];
  /** True when every object that the store has been given is known to be there still. */
  isComplete: boolean;
  inventory: Inventory | undefined;
}

/** Sorts a store's files into sound and damaged. It changes nothing. */
export async function checkObjectFiles(objectsDir: string, objectFormat: string): Promise<CheckedFiles> {
  const inventory = readInventory(objectsDir);
  const sound = listObjectFiles(objectsDir);
  const damagedStems = new Set<string>();
  for (const [name, file] of sound) {
    if (inventory?.files[name] === inventoryEntry(file)) continue;
    if (!await holdsWhatItsNameSays(objectsDir, name, objectFormat)) damagedStems.add(stemOf(name));
  }
  const damaged = damagedStems.size === 0 ? [] : [...sound.keys()].filter((name) => damagedStems.has(stemOf(name)));
  for (const name of damaged) sound.delete(name);
  const isComplete = inventory !== undefined && damaged.length === 0 &&
    Object.keys(inventory.files).every((name) => sound.has(name));
  return { sound, damaged, isComplete, inventory };
}

async function holdsWhatItsNameSays(objectsDir: string, name: string, objectFormat: string): Promise<boolean> {
  try {
    const bytes = Deno.readFileSync(`${objectsDir}/${name}`);
    const [, packId, ending] = PACK_NAME.exec(name) ?? [];
    if (packId === undefined) {
      const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
      return await gitHash(objectFormat, await new Response(inflated).arrayBuffer()) === name.replace("/", "");
    }
    // Each file of a pack ends in a hash of its other bytes. A pack is named by its hash, which its index repeats.
    const hashBytes = packId.length / 2;
    const body = bytes.subarray(0, -hashBytes);
    const ownHash = toHex(bytes.subarray(-hashBytes));
    const packHash = ending === "pack" ? ownHash : toHex(body.subarray(-hashBytes));
    return packHash === packId && ownHash === await gitHash(objectFormat, body);
  } catch {
    // Git could not read or inflate it either.
    return false;
  }
}
