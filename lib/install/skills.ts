// Writes the skills that teach agents the loop into a repository, for `init --skills`.

import { dirname } from "pathe";
import accept from "../../skills/rereview-accept/SKILL.md" with { type: "text" };
import codeReview from "../../skills/rereview-code-review/SKILL.md" with { type: "text" };
import genericReview from "../../skills/rereview-generic-review/SKILL.md" with { type: "text" };
import loop from "../../skills/rereview-loop/SKILL.md" with { type: "text" };
import project from "../../skills/rereview-project/SKILL.md" with { type: "text" };
import { AGENT_SKILL_FOLDERS } from "../agent/built_in.ts";
import { exists, pathInside, realPath } from "../disk.ts";
import { replaceUsersFile } from "../store/files.ts";
import { someOf } from "../wording.ts";

const SKILLS = {
  "rereview-loop": loop,
  "rereview-code-review": codeReview,
  "rereview-generic-review": genericReview,
  "rereview-project": project,
  "rereview-accept": accept,
};

/** A skill that differs was edited, or is from another release, and is replaced only by `force`. */
export function installSkills(
  root: string,
  { force }: { force: boolean },
): { installed: string[]; warnings: string[] } {
  const installed: string[] = [];
  const edited: string[] = [];
  const outside: string[] = [];
  for (const folder of AGENT_SKILL_FOLDERS) {
    for (const [name, text] of Object.entries(SKILLS)) {
      const file = `${folder}/${name}/SKILL.md`;
      const path = `${root}/${file}`;
      if (leadsOutside(root, path)) outside.push(file);
      else if (exists(path) && !force && Deno.readTextFileSync(path).replaceAll("\r\n", "\n") !== text) {
        edited.push(file);
      } else {
        replaceUsersFile(path, text);
        installed.push(file);
      }
    }
  }
  const warnings: string[] = [];
  if (edited.length > 0) {
    warnings.push(`Kept as edited: ${someOf(edited)}. Replace them with: rereview init --skills --force`);
  }
  if (outside.length > 0) warnings.push(`Not written, because a link leads out of the repository: ${someOf(outside)}`);
  return { installed, warnings };
}

export function leadsOutside(root: string, path: string): boolean {
  return exists(path) ? pathInside(root, realPath(path) ?? "") === undefined : leadsOutside(root, dirname(path));
}
