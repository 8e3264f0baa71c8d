// `rereview completion`: prints the completion script for a shell.

import { Failure } from "../../failure.ts";
import { command } from "../command.ts";
import { loadCommands } from "../command_table.ts";
import { completionScript, SHELLS } from "../completion.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";

const LOADING = {
  bash: "source <(rereview completion bash)",
  zsh: "source <(rereview completion zsh)",
  fish: "rereview completion fish | source",
};

export default command({
  brief: "Print the completion script for a shell",
  description: `Put one of these in your shell's start-up file; in zsh, after compinit:\n\n${
    Object.values(LOADING).join("\n")
  }`,
  positional: { placeholder: "SHELL", brief: "bash, zsh or fish", maximum: 1, choices: SHELLS },
  flags: JSON_FLAG,
  async run(session, flags, [named]) {
    const shell = SHELLS.find((shell) => shell === named?.toLowerCase());
    if (!shell) throw new Failure("usage", "completion takes bash, zsh or fish", "rereview completion bash");
    const script = completionScript(shell, await loadCommands());
    if (flags.json) session.out.json({ shell, script, next: LOADING[shell] });
    else session.out.write(script);
    return EXIT.done;
  },
});
