import { installSkills } from "../../install/skills.ts";
import { writeConfig } from "../../config/init/write_config.ts";
import { CONFIG_FILE, PYTHON_CONFIG_FILE } from "../../config/load.ts";
import { AGENT_NAMES, loadSettings } from "../../config/settings.ts";
import { digestText } from "../../digest.ts";
import { exists, pathInside } from "../../disk.ts";
import { findProgram } from "../../process/find_program.ts";
import { register } from "../../install/registry.ts";
import { count, shellWord } from "../../wording.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../shared_flags.ts";

export default command({
  brief: "Write a config with gates for the tools that this project has",
  flags: {
    adapter: text("NAME", "Write this adapter, or this file, instead of detecting the stack"),
    output: text("FILE", `Where to write, relative to the root (default: ${CONFIG_FILE})`),
    skills: toggle("Also install the skills that teach agents the loop; an existing config is kept"),
    force: toggle("Replace an existing config or, with --skills, edited skills"),
    ...REPO_FLAG,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const kept = flags.skills && !flags.adapter && !flags.output
      ? [CONFIG_FILE, PYTHON_CONFIG_FILE].map((name) => `${root}/${name}`).find(exists)
      : undefined;
    const { adapter, source, output, missing } = kept
      ? { adapter: null, source: null, output: kept, missing: [] }
      : await writeConfig(repository, { ...flags, cwd: Deno.cwd() });
    const skills = flags.skills ? installSkills(root, flags) : undefined;
    // A sandbox may have no home to write to, and the skills work without one.
    for (const file of session.home && skills ? skills.installed : []) {
      const path = `${root}/${file}`;
      await register(session.home!, { kind: "skill", path, digest: await digestText(Deno.readTextFileSync(path)) })
        .catch(() => {});
    }
    const name = pathInside(root, output) ?? output;
    const review = `rereview review${kept || name === CONFIG_FILE ? "" : ` --config ${shellWord(name)}`}`;
    const json = {
      adapter,
      source,
      output,
      status: kept ? "kept" : "written",
      skills: skills?.installed,
      warnings: [
        ...missing.length
          ? [
            `Left out, because the tool is not installed: ${
              missing.join(", ")
            }. Install it, then run: rereview init --force`,
          ]
          : [],
        ...skills?.warnings ?? [],
      ],
      next: `Read ${name}, ${suggestAgent(session)}then run: ${review}`,
    };
    const text = () => [
      kept ? `Kept ${name}` : `Wrote ${name} (${adapter})`,
      ...skills
        ? [`${count(skills.installed.length, "skill file is", "skill files are")} in .claude/skills and .agents/skills`]
        : [],
    ];
    session.print(flags, { json, text, pipesJson: true });
    return EXIT.done;
  },
});

function suggestAgent({ home, env }: Session): string {
  const place = { home, env, cwd: Deno.cwd() };
  if (loadSettings(place).values.agent) return "";
  const installed = AGENT_NAMES.find((name) => findProgram(name, place)) ?? "claude";
  return `name a reviewer with "rereview config set agent ${installed}", `;
}
