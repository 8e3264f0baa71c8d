// Looks up a few paths in a commit, without listing all of its files.

import { isUtf8Name, splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";
import type { Version } from "./version.ts";

export const FOLDER_MODE = "040000";

/** More than this may not fit on a command line, so the whole tree is listed instead. */
const ARGUMENT_CHARACTERS = 6000;

/** A reviewer can name anything as a file, and git refuses a path that leaves the repository. */
function couldBeInTree(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((part) => !["", ".", ".."].includes(part));
}

/** The files and folders among `paths` that the commit has. It may hold other entries too. */
export async function lookUpInTree(
  { git }: Repository,
  commit: string | null,
  paths: readonly string[],
): Promise<Map<string, Version>> {
  const wanted = paths.filter(couldBeInTree);
  if (!commit || wanted.length === 0) return new Map();
  const fitsArguments = wanted.join(" ").length <= ARGUMENT_CHARACTERS && wanted.every(isUtf8Name);
  const selection = fitsArguments ? [commit, "--", ...wanted] : ["-r", commit];
  const listing = await git.text(["ls-tree", "-t", "-z", "--full-tree", ...selection], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  return new Map(
    splitFields(listing).map((row) => {
      const tab = row.indexOf("\t");
      const [mode = "", , oid = ""] = row.slice(0, tab).split(" ");
      return [row.slice(tab + 1), { mode, oid }];
    }),
  );
}
