// `rereview init`: writes the repository's config and, if asked, the skills.

import { AGENT_SKILL_FOLDERS, DEFAULT_AGENT } from "../../agent/built_in.ts";
import { AGENT_NAMES } from "../../config/agent_names.ts";
import { installSkills } from "../../install/skills.ts";
import { writeConfig } from "../../config/init/write_config.ts";
import { CONFIG_FILE, PYTHON_CONFIG_FILE } from "../../config/load.ts";
import { loadSettings } from "../../config/settings.ts";
import { digestText } from "../../digest.ts";
import { exists, pathInside } from "../../disk.ts";
import { findProgram } from "../../process/find_program.ts";
import { register } from "../../install/registry.ts";
import { count, shellWord } from "../../wording.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../shared_flags.ts";
import { installMergeChecks, MERGE_CHECK_FLAGS } from "./init_merge_checks.ts";

export default command({
  brief: "Write a config with gates for the tools that this project has",
  flags: {
    adapter: text("NAME", "Write this adapter, or this file, instead of detecting the stack"),
    output: text("FILE", `Where to write, relative to the root (default: ${CONFIG_FILE})`),
    skills: toggle("Also install the skills that teach agents the loop; an existing config is kept"),
    force: toggle("Replace an existing config or, with --skills, edited skills"),
    ...MERGE_CHECK_FLAGS,
    ...REPO_FLAG,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const kept = (flags.skills || flags.hook || flags.ci) && !flags.adapter && !flags.output
      ? [CONFIG_FILE, PYTHON_CONFIG_FILE].map((name) => `${root}/${name}`).find(exists)
      : undefined;
    const { adapter, source, output, missing } = kept
      ? { adapter: null, source: null, output: kept, missing: [] }
      : await writeConfig(repository, { ...flags, cwd: Deno.cwd() });
    const skills = flags.skills ? installSkills(root, flags) : undefined;
    if (session.home && skills) await registerSkills(session.home, root, skills.installed);
    const name = pathInside(root, output) ?? output;
    const review = `rereview review${kept || name === CONFIG_FILE ? "" : ` --config ${shellWord(name)}`}`;
    const warnings: string[] = [];
    if (missing.length > 0) {
      const tools = missing.join(", ");
      warnings.push(
        `Left out, because the tool is not installed: ${tools}. Install it, then run: rereview init --force`,
      );
    }
    if (skills) warnings.push(...skills.warnings);
    const checks = await installMergeChecks(session, repository, flags);
    warnings.push(...checks.warnings);
    const json = {
      adapter,
      source,
      output,
      status: kept ? "kept" : "written",
      skills: skills?.installed,
      ...checks.json,
      warnings,
      next: checks.next ?? `Read ${name}, ${suggestAgent(session)}then run: ${review}`,
    };
    const lines = [kept ? `Kept ${name}` : `Wrote ${name} (${adapter})`];
    if (skills) {
      const files = count(skills.installed.length, "skill file is", "skill files are");
      lines.push(`${files} in ${AGENT_SKILL_FOLDERS.join(" and ")}`);
    }
    lines.push(...checks.lines);
    session.print(flags, { json, text: () => lines, pipesJson: true });
    return EXIT.done;
  },
});

/** Lists the skills for `uninstall`. */
async function registerSkills(home: string, root: string, files: readonly string[]): Promise<void> {
  for (const file of files) {
    const path = `${root}/${file}`;
    const digest = await digestText(Deno.readTextFileSync(path));
    // A sandbox may make the home read-only, and the skills work without it.
    await register(home, { kind: "skill", path, digest }).catch(() => {});
  }
}

function suggestAgent({ home, env }: Session): string {
  const place = { home, env, cwd: Deno.cwd() };
  if (loadSettings(place).values.agent) return "";
  const installed = AGENT_NAMES.find((name) => findProgram(name, place)) ?? DEFAULT_AGENT;
  return `name a reviewer with "rereview config set agent ${installed}", `;
}
