import { writeConfig } from "../../config/init/write_config.ts";
import { CONFIG_FILE } from "../../config/load.ts";
import { pathInside } from "../../disk.ts";
import { shellWord } from "../../wording.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../shared_flags.ts";

export default command({
  brief: "Write a config with gates for the tools that this project has",
  flags: {
    adapter: text("NAME", "Write this adapter, or this file, instead of detecting the stack"),
    output: text("FILE", `Where to write, relative to the root (default: ${CONFIG_FILE})`),
    force: toggle("Replace an existing config"),
    ...REPO_FLAG,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const { adapter, source, output, missing } = await writeConfig(repository, { ...flags, cwd: Deno.cwd() });
    const name = pathInside(repository.root, output) ?? output;
    const json = {
      adapter,
      source,
      output,
      status: "written",
      warnings: missing.length
        ? [
          `Left out, because the tool is not installed: ${
            missing.join(", ")
          }. Install it, then run: rereview init --force`,
        ]
        : [],
      next: `Read ${name}, then run: rereview gate${name === CONFIG_FILE ? "" : ` --config ${shellWord(name)}`}`,
    };
    session.print(flags, { json, text: () => [`Wrote ${name} (${adapter})`], pipesJson: true });
    return EXIT.done;
  },
});
