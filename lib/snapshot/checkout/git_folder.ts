// Gives a checkout a `.git`, so that `git status`, `log` and `blame` work for the programs that run in it. It borrows
// the repository's objects. rereview itself never runs git with it, and makes it anew for each use.

import { dirname } from "pathe";
import { exists } from "../../disk.ts";
import type { WrittenTree } from "../../git/written_tree.ts";
import type { Workspace } from "../workspace.ts";

export function writeGitFolder({ repository, objects }: Workspace, tree: WrittenTree, commit: string | null): void {
  const gitDir = `${tree.root}/.git`;
  for (const name of ["objects/info", "refs/heads", "info"]) Deno.mkdirSync(`${gitDir}/${name}`, { recursive: true });
  const isSha1 = repository.objectFormat === "sha1";
  const format = isSha1 ? "0\n" : `1\n[extensions]\n\tobjectformat = ${repository.objectFormat}\n`;
  const files = {
    HEAD: commit ? `${commit}\n` : "ref: refs/heads/main\n",
    config: `[core]\n\tbare = false\n\trepositoryformatversion = ${format}`,
    "objects/info/alternates": `${repository.objectsDir}\n${objects.objectsDir}\n`,
  };
  for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(`${gitDir}/${name}`, text);

  for (const name of ["shallow", "info/exclude"]) {
    const users = `${dirname(repository.objectsDir)}/${name}`;
    if (exists(users)) Deno.writeFileSync(`${gitDir}/${name}`, Deno.readFileSync(users));
  }
  // Git replaces an index, and never writes into it. A copy would have a new time, and so miss an edit in this second.
  if (exists(tree.indexPath)) Deno.linkSync(tree.indexPath, `${gitDir}/index`);
}

/** With the user's branches and tags, `git describe` and names such as `origin/main` work in the checkout. */
export async function writeRefs({ repository }: Workspace, tree: WrittenTree): Promise<void> {
  const format = "--format=%(objectname) %(refname)";
  const { stdout } = await repository.git.run(["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
  Deno.writeFileSync(`${tree.root}/.git/packed-refs`, stdout);
}
