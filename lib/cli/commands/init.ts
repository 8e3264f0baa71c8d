// `rereview init`: writes the repository's config and, if asked, the skills.

import { AGENT_SKILL_FOLDERS, DEFAULT_AGENT } from "../../agent/built_in.ts";
import { installSkills } from "../../install/skills.ts";
import { writeConfig } from "../../config/init/write_config.ts";
import { CONFIG_FILE, PYTHON_CONFIG_FILE } from "../../config/load.ts";
import { loadSettings } from "../../config/settings.ts";
import { digestText } from "../../digest.ts";
import { exists, pathInside } from "../../disk.ts";
import { register } from "../../install/registry.ts";
import { count, shellWord, someOf } from "../../wording.ts";
import { installedAgents, offerAgent } from "../agent_offer.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { detectionLines, detectionWarnings } from "../views/detection.ts";
import { installMergeChecks, MERGE_CHECK_FLAGS } from "./init_merge_checks.ts";

export default command({
  brief: "Write a config with gates for the tools that this project has",
  flags: {
    adapter: text("NAME", "Write this adapter, or this file, instead of detecting the stack"),
    output: text("FILE", `Where to write, relative to the root (default: ${CONFIG_FILE})`),
    skills: toggle("Also install the skills that teach agents the loop; an existing config is kept"),
    force: toggle("Replace an existing config or, with --skills, edited skills"),
    try: toggle("Also run each gate's command, to see that it works; an existing config is kept"),
    ...MERGE_CHECK_FLAGS,
    ...REPO_FLAG,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const mayKeep = flags.skills || flags.hook || flags.ci || (flags.try && !flags.force);
    const kept = mayKeep && !flags.adapter && !flags.output
      ? [CONFIG_FILE, PYTHON_CONFIG_FILE].map((name) => `${root}/${name}`).find(exists)
      : undefined;
    const { adapter, source, output, detection } = kept
      ? { adapter: null, source: null, output: kept, detection: undefined }
      : await writeConfig(repository, { ...flags, cwd: Deno.cwd() });
    const skills = flags.skills ? installSkills(root, flags) : undefined;
    if (session.home && skills) await registerSkills(session.home, root, skills.installed);
    const name = pathInside(root, output) ?? output;
    const config = kept || name === CONFIG_FILE ? undefined : name;
    const configFlag = config ? ` --config ${shellWord(config)}` : "";
    const warnings = detection ? detectionWarnings(detection) : [];
    if (skills) warnings.push(...skills.warnings);
    const checks = await installMergeChecks(session, repository, flags);
    warnings.push(...checks.warnings);
    const commands = detection?.gates.map(({ id }) => id) ?? [];
    const asks = !flags.try && !flags.json && flags.format !== "json" && session.out.isTerminal && commands.length > 0;
    const question = `${name} has gates for ${someOf(commands, 12)}. Try them now, which runs the project's code?`;
    const trial = flags.try || (asks && session.ask?.(question))
      ? await (await import("../gate_trial.ts")).runTrial(session, { repo: flags.repo, "cache-dir": undefined }, {
        path: config,
        ruleFiles: [],
        noLocalOverride: false,
      })
      : undefined;
    if (trial?.interrupted !== undefined) return trial.interrupted;
    warnings.push(...trial?.warnings ?? []);
    await offerAgent(session, flags);
    const broken = trial?.trials.filter(({ outcome }) => outcome === "errored").map(({ id }) => id) ?? [];
    const tryAgain = `rereview doctor --try${configFlag}`;
    const next = broken.length > 0
      ? `Install what is missing, or fix or remove ${someOf(broken)} in ${name}; then run: ${tryAgain}`
      : checks.next ?? `Read ${name}, ${suggestAgent(session)}then run: rereview review${configFlag}`;
    const json = {
      adapter,
      source,
      output,
      status: kept ? "kept" : "written",
      gates: detection?.gates,
      not_gated: detection?.notGated,
      unparsed: detection?.unparsed,
      tried: trial?.trials,
      skills: skills?.installed,
      ...checks.json,
      warnings,
      next,
    };
    const lines: Line[] = [kept ? `Kept ${name}` : `Wrote ${name} (${adapter})`];
    if (detection) lines.push(...detectionLines(detection));
    if (skills) {
      const files = count(skills.installed.length, "skill file is", "skill files are");
      lines.push(`${files} in ${AGENT_SKILL_FOLDERS.join(" and ")}`);
    }
    lines.push(...checks.lines, ...trial?.lines ?? []);
    session.print(flags, { json, text: () => lines, pipesJson: true });
    return broken.length > 0 ? EXIT.problems : EXIT.done;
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

function suggestAgent(session: Session): string {
  if (loadSettings({ home: session.home, env: session.env, cwd: Deno.cwd() }).values.agent) return "";
  const [installed = DEFAULT_AGENT] = installedAgents(session);
  return `name a reviewer with "rereview config set agent ${installed}", `;
}
