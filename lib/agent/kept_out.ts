// Finds the files that one agent's checkout must lack, because no flag keeps that agent from being misled by them.

import type { ObjectStore } from "../git/object_store.ts";
import { MODE, type Version } from "../git/version.ts";
import { CommitTree } from "./commit_tree.ts";
import { matcherOfNames } from "./configuration_paths.ts";
import type { AgentDefinition } from "./definition.ts";

/** The checkout holds `commit`, with `versions` in place of its own. */
export async function pathsKeptOut(
  { keptOutOfCheckout = [], followsLinksOutside }: AgentDefinition,
  objects: ObjectStore,
  { commit, versions }: { commit: string | null; versions: ReadonlyMap<string, Version | null> },
): Promise<string[]> {
  if (keptOutOfCheckout.length === 0 && !followsLinksOutside) return [];
  const tree = await CommitTree.read(objects, commit);
  const paths = [...new Set([...tree.paths, ...versions.keys()])];
  const named = paths.filter(matcherOfNames(keptOutOfCheckout));
  if (!followsLinksOutside) return named;

  const links = paths.flatMap((path) => {
    const version = versions.has(path) ? versions.get(path) : tree.versionAt(path);
    return version?.mode === MODE.symlink ? [{ path, oid: version.oid }] : [];
  });
  const targets = await tree.texts(links.map(({ oid }) => oid));
  return [...named, ...links.filter(({ path, oid }) => mayLeadOutside(path, targets.get(oid))).map(({ path }) => path)];
}

/** A `..` after a name counts, since that name may be another link. So does the checkout's own `.git`. */
function mayLeadOutside(link: string, target: string | undefined): boolean {
  if (target === undefined || /^\/|[\\:]/.test(target)) return true;
  const parts = target.toLowerCase().split("/").filter((part) => part !== "" && part !== ".");
  const stepsUp = parts.lastIndexOf("..") + 1;
  const goesUpFirst = parts.slice(0, stepsUp).every((part) => part === "..");
  return !goesUpFirst || stepsUp >= link.split("/").length || parts.includes(".git");
}
