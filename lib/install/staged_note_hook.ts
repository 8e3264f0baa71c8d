// Puts a line at the top of a repository's pre-commit hook, which notes what was staged before that hook changes it.

import { textOf } from "../disk.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { STAGED_NOTE } from "../track/chain/commit_hook_edits.ts";
import { type Addition, hookPlace, installGitHook, isPlainScript } from "./git_hook.ts";
import { IF_ENABLED } from "./launcher.ts";

/** It starts only git, and cannot fail. Git gives its hooks the author's time, which ties the note to one commit. */
export const NOTE_STAGED: Addition = {
  kind: "pre-commit",
  text:
    `${IF_ENABLED} && { echo "$(git write-tree) \${GIT_AUTHOR_DATE:-}" >"$(git rev-parse --git-path ${STAGED_NOTE})"; } 2>/dev/null || true # rereview`,
  pattern: /^git config --bool --get rereview\.enabled .*\r?\n?/m,
};

/** Without a hook there is nothing to tell apart, and a file that the team shares is not worth editing for this. */
export async function installStagedNote(home: string, repository: Repository): Promise<void> {
  const place = await hookPlace(repository, "pre-commit");
  const isHusky = place.script !== place.entry;
  if (isHusky && textOf(place.script) !== "" && isPlainScript({ ...place, script: place.entry })) {
    // Husky's own folder is ignored by git.
    await installGitHook(home, { ...place, script: place.entry }, NOTE_STAGED);
  } else if (place.where === "git" && isPlainScript(place)) {
    await installGitHook(home, place, NOTE_STAGED);
  }
}

/** Hook managers write their hooks anew. This looks only in the usual folder, and so starts no git to find out. */
export function lacksStagedNote(repository: Repository): boolean {
  const script = `${commonDir(repository)}/hooks/pre-commit`;
  return isPlainScript({ entry: script, script, where: "git" }) && !NOTE_STAGED.pattern.test(textOf(script));
}
