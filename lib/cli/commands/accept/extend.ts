import { extendRounds } from "../../../accept/decisions.ts";
import { command, positive } from "../../command.ts";
import { COMMON_FLAGS, printStanding, REASON_FLAG, requireReason, withDocket } from "./common.ts";

export default command({
  brief: "Grant more rounds, on the record",
  flags: { ...REASON_FLAG, rounds: positive("How many more (default: 1)"), ...COMMON_FLAGS },
  run(session, flags) {
    const reason = requireReason(flags.reason, "extend");
    return withDocket(session, flags, (docket) => {
      extendRounds(docket, { rounds: flags.rounds ?? 1, reason });
      docket.save();
      return printStanding(session, flags, docket, { next: "rereview accept review" });
    });
  },
});
