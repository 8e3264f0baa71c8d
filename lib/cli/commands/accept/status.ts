import { Docket } from "../../../accept/verdict/acceptance_store.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { openWorkspace } from "../../shared_flags.ts";
import { COMMON_FLAGS, printStanding } from "./common.ts";

export default command({
  brief: "Show each criterion, its evidence and the next action",
  flags: COMMON_FLAGS,
  async run(session, flags) {
    const docket = await Docket.current(await openWorkspace(session, flags));
    if (docket) return await printStanding(session, flags, docket);
    const reason = "No charter is frozen for this branch";
    session.print(flags, {
      json: { state: "INIT", verdict: null, reason, next: "rereview accept init" },
      text: () => [reason],
    });
    return EXIT.done;
  },
});
