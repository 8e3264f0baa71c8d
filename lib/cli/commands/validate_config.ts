// `rereview validate-config`: checks the repository's config, and sums it up.

import { loadConfig, unmatchedGlobs } from "../../config/load.ts";
import { listFiles } from "../../git/scan.ts";
import { count } from "../../wording.ts";
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { CONFIG_FLAGS, configRequest, OUTPUT_FLAGS, repeatFlags, REPO_FLAG } from "../common_flags.ts";
import { configKeys, configName } from "../views/config.ts";

export default command({
  brief: "Check the config, and warn of misspelt keys and globs that match nothing",
  flags: { ...CONFIG_FLAGS, ...REPO_FLAG, ...OUTPUT_FLAGS },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const loaded = await loadConfig(repository.root, configRequest(flags));
    const { modes, slices, gates } = loaded.values;
    const json = {
      valid: true,
      ...configKeys(loaded),
      modes: Object.keys(modes).sort(),
      slices: slices.length,
      gates: gates.map(({ id }) => id),
      warnings: [...loaded.warnings, ...unmatchedGlobs(loaded, await listFiles(repository))],
      next: loaded.path ? `rereview gate${repeatFlags(flags)}` : "rereview init",
    };
    const text = () => [
      `Valid: ${configName(loaded)}`,
      `${count(slices.length, "slice")}; modes: ${json.modes.join(", ")}; gates: ${json.gates.join(", ") || "none"}`,
    ];
    session.print(flags, { json, text, pipesJson: true });
    return EXIT.done;
  },
});
