import { AcceptanceStore } from "../../../accept/verdict/acceptance_store.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { openWorkspace } from "../../shared_flags.ts";
import { COMMON_FLAGS, printAcceptanceStatus } from "./common.ts";

export default command({
  brief: "Show each criterion, its evidence and the next action",
  flags: COMMON_FLAGS,
  async run(session, flags) {
    const acceptance = await AcceptanceStore.current(await openWorkspace(session, flags));
    if (acceptance) return await printAcceptanceStatus(session, flags, acceptance);
    const reason = "No charter is frozen for this branch";
    session.print(flags, {
      json: { state: "INIT", verdict: null, reason, next: "rereview accept init" },
      text: () => [reason],
    });
    return EXIT.done;
  },
});
