// Asks git for the attributes of paths: as the files on disk set them, or as a given content does.

import { dirname } from "pathe";
import { exists } from "../disk.ts";
import type { Git, GitOptions } from "./git.ts";
import { filesMatching } from "./history.ts";
import { joinFields, splitFields } from "./names.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Repository } from "./repository.ts";
import { type IndexEntry, ScratchIndex } from "./scratch_index.ts";
import { lookUpInTree } from "./tree_lookup.ts";
import { type Change, isBlob, isRegularFile } from "./version.ts";

/** For each path, the values of the attributes in the order asked: `set`, `unset`, `unspecified` or the value. */
export type AttributeValues = Map<string, string[]>;

interface AttributeQuery {
  paths: readonly string[];
  names: readonly string[];
}

export function isAttributesFile(path: string): boolean {
  return path === ".gitattributes" || path.endsWith("/.gitattributes");
}

/** By the `.gitattributes` files on disk, which are the ones that `git add` and `git apply` obey. */
export async function readAttributes(
  { git }: Repository,
  paths: readonly string[],
  names: readonly string[],
): Promise<AttributeValues> {
  if (paths.length === 0) return new Map();
  return await checkAttr(git, { paths, names });
}

/** Most paths have no attributes file of the repository above them, and one git process can tell that. */
export async function mayHaveAttributes(
  repository: Repository,
  { base, changes }: { base: string | null; changes: readonly Change[] },
  paths: readonly string[],
): Promise<boolean> {
  if (paths.length === 0) return false;
  if (changes.some(({ path }) => isAttributesFile(path))) return true;
  if (exists(`${dirname(repository.objectsDir)}/info/attributes`)) return true;
  const files = new Set([".gitattributes"]);
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) files.add(`${path.slice(0, index)}/.gitattributes`);
  }
  return [...(await lookUpInTree(repository, base, [...files])).keys()].some(isAttributesFile);
}

/**
 * By the `.gitattributes` files of `base` with `changes` over them, whatever is on disk. `.git/info/attributes` and the
 * user's global attributes still count.
 */
export async function readContentAttributes(
  store: ObjectStore,
  { base, changes }: { base: string | null; changes: readonly Change[] },
  query: AttributeQuery,
): Promise<AttributeValues> {
  if (query.paths.length === 0) return new Map();
  const { repository } = store;
  const files = await filesMatching(repository, base, "**/.gitattributes");
  for (const { path, to } of changes) {
    if (!isAttributesFile(path)) continue;
    if (isBlob(to)) files.set(path, to);
    else files.delete(path);
  }
  // Git does not follow a .gitattributes that is a link, but in an index it would read the link's text as rules.
  const entries: IndexEntry[] = [...files].filter(([, version]) => isRegularFile(version));
  return await store.withScratch(async (path) => {
    // Uncommitted versions are in the private store alone.
    const index = new ScratchIndex(path, repository.git, store.allObjects);
    await index.put(entries);
    return await checkAttr(repository.git, query, { flags: ["--cached"], options: index.options });
  });
}

async function checkAttr(
  git: Git,
  { paths, names }: AttributeQuery,
  { flags = [], options }: { flags?: string[]; options?: GitOptions } = {},
): Promise<AttributeValues> {
  const args = ["check-attr", ...flags, "-z", "--stdin", ...names];
  const fields = splitFields(await git.text(args, { ...options, stdin: joinFields(paths) }));
  // Git prints three fields for each path and name: the path, the name and the value.
  const values = fields.filter((_, position) => position % 3 === 2);
  return new Map(paths.map((path, row) => [path, values.slice(row * names.length, (row + 1) * names.length)]));
}
