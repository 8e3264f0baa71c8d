import { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Git with the user's own settings, `core.hooksPath` among them. */
function plainGit({ root, git }: Repository): Git {
  return new Git(root, git.env);
}

/** The folder whose hooks git runs. */
export async function hooksFolder(repository: Repository): Promise<string> {
  return (await plainGit(repository).text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).replace(
    /\/?\n$/,
    "",
  );
}

/** Sets keys of the section `rereview`, for all of the repository's worktrees. Null removes the section. */
export async function setOwnConfig(
  repository: Repository,
  values: Readonly<Record<string, string>> | null,
): Promise<void> {
  const git = plainGit(repository);
  if (!values) await git.attempt(["config", "--local", "--remove-section", "rereview"]);
  for (const [key, value] of Object.entries(values ?? {})) {
    await git.run(["config", "--local", "--replace-all", `rereview.${key}`, value]);
  }
}
