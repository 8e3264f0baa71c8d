import { dirname } from "pathe";
import accept from "../../adapters/skills/rereview-accept/SKILL.md" with { type: "text" };
import codeReview from "../../adapters/skills/rereview-code-review/SKILL.md" with { type: "text" };
import genericReview from "../../adapters/skills/rereview-generic-review/SKILL.md" with { type: "text" };
import loop from "../../adapters/skills/rereview-loop/SKILL.md" with { type: "text" };
import project from "../../adapters/skills/rereview-project/SKILL.md" with { type: "text" };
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

/** Claude Code reads only the first; Codex and Gemini read the second. */
const SKILL_FOLDERS = [".claude/skills", ".agents/skills"];

/** Writes the project's skills. One that differs was edited, or is from another release, and is replaced only by `force`. */
export function installSkills(
  root: string,
  { force }: { force: boolean },
): { installed: string[]; warnings: string[] } {
  const [installed, edited, outside]: [string[], string[], string[]] = [[], [], []];
  for (const folder of SKILL_FOLDERS) {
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
  const warnings = [
    ...edited.length ? [`Kept as edited: ${someOf(edited)}. Replace them with: rereview init --skills --force`] : [],
    ...outside.length ? [`Not written, because a link leads out of the repository: ${someOf(outside)}`] : [],
  ];
  return { installed, warnings };
}

function leadsOutside(root: string, path: string): boolean {
  return exists(path) ? pathInside(root, realPath(path) ?? "") === undefined : leadsOutside(root, dirname(path));
}
