// `rereview accept extend`: grants more rounds.

import { extendRounds } from "../../../accept/decisions.ts";
import { command, positive } from "../../command.ts";
import { COMMON_FLAGS, printAcceptanceStatus, REASON_FLAG, requireReason, withAcceptance } from "./common.ts";

export default command({
  brief: "Grant more rounds",
  flags: { ...REASON_FLAG, rounds: positive("How many more (default: 1)"), ...COMMON_FLAGS },
  run(session, flags) {
    const reason = requireReason(flags.reason, "extend");
    return withAcceptance(session, flags, (acceptance) => {
      extendRounds(acceptance, { rounds: flags.rounds ?? 1, reason });
      acceptance.save();
      return printAcceptanceStatus(session, flags, acceptance, { next: "rereview accept review" });
    });
  },
});
