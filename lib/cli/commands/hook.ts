// `rereview hook`, for the help and completion. A real hook goes from main.ts straight to ../hook.ts.

import { AGENT_NAMES } from "../../config/agent_names.ts";
import { command } from "../command.ts";
import { runHook } from "../hook.ts";
import { EXIT } from "../session.ts";

export default command({
  brief: "Called by the hooks that setup and enable install",
  description:
    "It reads an agent's event on standard input, and always exits 0. Errors go to logs/hooks.log in the home.",
  positional: { placeholder: "SOURCE", brief: `${AGENT_NAMES.join(", ")} or commit`, maximum: 1 },
  flags: {},
  async run(session, _flags, [source]) {
    await runHook(session, source);
    return EXIT.done;
  },
});
