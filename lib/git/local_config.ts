// Reads the git settings that rereview needs, and writes its own section of the repository's config.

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
export async function readSettings({ git }: { git: Git }): Promise<Map<string, string>> {
  const { stdout } = await git.attempt(["config", "-z", "--get-regexp", `^(${KEYS_READ.join("|")})$`]);
  const settings = new Map<string, string>();
  for (const [, key = "", value = ""] of decodeNames(stdout).matchAll(/([^\n\0]+)\n([^\0]*)\0/g)) {
    settings.set(key, value);
  }
  return settings;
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
  const printed = await plainGit(repository).text(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  return printed.replace(/\/?\n$/, "");
}

/** Sets keys of the section `rereview`, for all of the repository's worktrees. Null removes the section. */
export async function setOwnConfig(
  repository: Repository,
  values: Readonly<Record<string, string>> | null,
): Promise<void> {
  const git = plainGit(repository);
  const write = (...args: string[]) => git.run(["config", "--local", ...args], { takesLock: true });
  if (values) {
    for (const [key, value] of Object.entries(values)) await write("--replace-all", `rereview.${key}`, value);
    return;
  }
  // Git fails when asked to remove a section that is not there.
  const hasSection = await git.answer(["config", "--local", "--get-regexp", "^rereview[.][^.]*$"]);
  if (hasSection) await write("--remove-section", "rereview");
}
