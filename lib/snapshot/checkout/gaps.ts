// Finds what a checkout lacks that the worktree would have: a submodule's files, and what a filter such as LFS makes
// of a stored file.

import { isFolder, namesIn } from "../../disk.ts";
import { isAttributesFile, readContentAttributes } from "../../git/attributes.ts";
import { MODE, type Version } from "../../git/version.ts";
import type { Workspace } from "../workspace.ts";
import type { CheckoutContent } from "./checkout.ts";

export interface Gaps {
  submodules: string[];
  filtered: { path: string; filter: string }[];
}

/** `files` are those of `content`. */
export async function findGaps(
  workspace: Workspace,
  content: CheckoutContent,
  files: ReadonlyMap<string, Version>,
): Promise<Gaps> {
  const { objects, repository: { root } } = workspace;
  const settings = await workspace.settings;
  const paths = [...files.keys()];
  // One that the user has not checked out is an empty folder in the worktree too.
  const isLeftEmpty = (path: string) => isFolder(`${root}/${path}`) && namesIn(`${root}/${path}`).length === 0;
  const submodules = paths.filter((path) => files.get(path)?.mode === MODE.gitlink && !isLeftEmpty(path));

  const hasFilters = [...settings.keys()].some((key) => key.startsWith("filter."));
  if (!hasFilters && !paths.some(isAttributesFile)) return { submodules, filtered: [] };
  const changes = content.files.map(({ path, to }) => ({ path, from: null, to }));
  const values = await readContentAttributes(objects, { base: content.commit, changes }, { paths, names: ["filter"] });
  const isInUse = (filter: string) =>
    filter === "lfs" || settings.has(`filter.${filter}.clean`) || settings.has(`filter.${filter}.process`);
  const filtered = [...values].map(([path, [filter = ""]]) => ({ path, filter }));
  return { submodules, filtered: filtered.filter(({ filter }) => isInUse(filter)) };
}
