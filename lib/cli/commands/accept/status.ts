// `rereview accept status`. It writes nothing.

import { currentAcceptance } from "../../../accept/current_acceptance.ts";
import { openEvidence } from "../../../evidence/open_evidence.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { openWorkspace } from "../../common_flags.ts";
import { COMMON_FLAGS, printAcceptanceStatus } from "./common.ts";

export default command({
  brief: "Show each criterion, its evidence and the next action",
  flags: COMMON_FLAGS,
  async run(session, flags) {
    const evidence = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const acceptance = await currentAcceptance(evidence);
    if (acceptance) return await printAcceptanceStatus(session, flags, acceptance);
    const reason = "No charter is frozen for this branch";
    session.print(flags, {
      json: { state: "INIT", verdict: null, reason, warnings: evidence.warnings, next: "rereview accept init" },
      text: () => [reason],
    });
    return EXIT.done;
  },
});
