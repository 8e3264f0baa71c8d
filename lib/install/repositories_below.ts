// Finds the tracked repositories in which a session may edit that was started in a folder above them.

import { basename, dirname } from "pathe";
import { isFolder, pathInside, realPath } from "../disk.ts";
import { readInstalled } from "./registry.ts";

/** Each costs every prompt and stop a snapshot. */
const REPOSITORIES_WATCHED = 10;

/** Their roots; of many, those that were enabled last. None for a folder that is in a tracked repository itself. */
export function trackedRepositoriesBelow(home: string, folder: string): string[] {
  const start = realPath(folder) ?? folder;
  const roots = readInstalled(home)
    .filter(({ kind, path }) => kind === "repository" && basename(path) === ".git")
    .map(({ path }) => dirname(path));
  if (roots.some((root) => pathInside(root, start) !== undefined)) return [];
  return roots.filter((root) => pathInside(start, root) !== undefined && isFolder(root)).slice(-REPOSITORIES_WATCHED);
}
