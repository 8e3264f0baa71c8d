import { Git } from "./git.ts";
import { decodeNames } from "./names.ts";
import type { Repository } from "./repository.ts";

const KEYS_READ = [
  "filter[.].*[.](clean|process)",
  "core[.](autocrlf|filemode|attributesfile|sparsecheckout)",
  "init[.]defaultbranch",
  "remote[.].*[.]url",
  "user[.]email",
  "rereview[.](enabled|guard)",
];

/** The user's git settings that rereview reads itself, by lower-case section and key. */
export async function readSettings(repository: Repository): Promise<Map<string, string>> {
  const { stdout } = await repository.git.attempt(["config", "-z", "--get-regexp", `^(${KEYS_READ.join("|")})$`]);
  return new Map([...decodeNames(stdout).matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map((match) => [match[1]!, match[2]!]));
}

export function isSwitchedOn(settings: ReadonlyMap<string, string>, key: string): boolean {
  return /^(true|yes|on|1)$/i.test(settings.get(key) ?? "");
}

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
  const write = (...args: string[]) => git.run(["config", "--local", ...args], { takesLock: true });
  if (!values && await git.answer(["config", "--local", "--get-regexp", "^rereview[.][^.]*$"])) {
    await write("--remove-section", "rereview");
  }
  for (const [key, value] of Object.entries(values ?? {})) await write("--replace-all", `rereview.${key}`, value);
}
