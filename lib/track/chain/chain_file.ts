// Where each worktree's chain is kept, and how its file is read and written.

import { exists, namesIn, remove } from "../../disk.ts";
import { reflogBytes } from "../../git/log.ts";
import { commonDir, type Repository } from "../../git/repository.ts";
import { writeAtomically, writeDurably } from "../../store/files.ts";
import { type Chain, type ChainOwner, ChainOwnerSchema, ChainSchema } from "../../store/formats/chain.ts";
import { worktreeKey } from "../../store/state_folder.ts";
import { readOrFindDamage, type ValueOrDamage } from "../stored_file.ts";

export async function chainFolder(home: string, root: string): Promise<string> {
  return `${home}/chains/${await worktreeKey({ root })}`;
}

export function chainPath(folder: string): string {
  return `${folder}/chain.json`;
}

function ownerPath(folder: string): string {
  return `${folder}/worktree.json`;
}

export function chainFolders(home: string): string[] {
  const folders = namesIn(`${home}/chains`).map((name) => `${home}/chains/${name}`);
  return folders.filter((folder) => exists(chainPath(folder)));
}

/** Undefined where the worktree has no chain yet. */
export function readChain(folder: string): ValueOrDamage<Chain> | undefined {
  const path = chainPath(folder);
  return exists(path) ? readOrFindDamage(path, ChainSchema, "chain") : undefined;
}

/** Which worktree a chain belongs to, for when its own file is too damaged to say. */
export function readChainOwner(folder: string): ChainOwner | undefined {
  const owner = readOrFindDamage(ownerPath(folder), ChainOwnerSchema, "chain's worktree");
  return "value" in owner ? owner.value : undefined;
}

/** Waiting for the disk would slow every prompt and stop, so only a `durable` write does. */
export function writeChain(folder: string, chain: Chain, { durable }: { durable: boolean }): void {
  const write = durable ? writeDurably : writeAtomically;
  write(chainPath(folder), JSON.stringify(chain));
  if (exists(ownerPath(folder))) return;
  const owner: ChainOwner = { schema: 1, root: chain.root, common_dir: chain.common_dir };
  write(ownerPath(folder), JSON.stringify(owner));
}

/** The lock stays, since a hook may be waiting on it. */
export function removeChain(folder: string): void {
  remove(chainPath(folder));
  remove(ownerPath(folder));
  removeStoredObjects(folder);
}

/** The cache goes too, since it names those objects. */
export function removeStoredObjects(folder: string): void {
  remove(`${folder}/cache.json`);
  remove(`${folder}/store`);
}

export function newChain(repository: Repository): Chain {
  const { root, branch, head } = repository;
  return {
    schema: 1,
    root,
    common_dir: commonDir(repository),
    branch,
    head,
    base: head,
    reflog_bytes: reflogBytes(repository),
    step: 0,
    seen_at: new Date().toISOString(),
    tracks: [],
    parked: [],
    stashed: { content: [], bytes: 0 },
    left_out: [],
    prompts: [],
    sessions: [],
    fixing: false,
    last: null,
    reopened: null,
    discarded: [],
    recent: [],
  };
}
