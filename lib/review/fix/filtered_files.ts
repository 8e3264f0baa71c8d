// Finds the edited files that go through a git filter, such as LFS. A checkout holds these only as git stores them, so
// an edit that was made there would garble the user's file.

import { readAttributes, readContentAttributes } from "../../git/attributes.ts";
import type { Change } from "../../git/version.ts";
import type { Workspace } from "../../snapshot/workspace.ts";

export async function filteredAmong(workspace: Workspace, edits: readonly Change[]): Promise<string[]> {
  const { repository, objects } = workspace;
  const paths = edits.map(({ path }) => path);
  const [settings, onDisk, afterFix] = await Promise.all([
    workspace.settings,
    readAttributes(repository, paths, ["filter"]),
    // The fix may itself put a file under a filter.
    readContentAttributes(objects, { base: repository.head, changes: edits }, { paths, names: ["filter"] }),
  ]);
  const isInUse = ([filter]: readonly string[] = []) =>
    filter === "lfs" || ["clean", "smudge", "process"].some((step) => settings.has(`filter.${filter}.${step}`));
  return paths.filter((path) => isInUse(onDisk.get(path)) || isInUse(afterFix.get(path)));
}
