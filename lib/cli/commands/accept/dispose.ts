// `rereview accept dispose`: a person's disposition of a finding.

import { overrule } from "../../../accept/decisions.ts";
import { Failure } from "../../../failure.ts";
import { DISPOSITIONS } from "../../../store/formats/finding.ts";
import { command, text } from "../../command.ts";
import { COMMON_FLAGS, printAcceptanceStatus, REASON_FLAG, requireReason, withAcceptance } from "./common.ts";

export default command({
  brief: "Overrule the owner on a finding",
  positional: { placeholder: "ID DISPOSITION", brief: `A finding, and one of ${DISPOSITIONS.join(", ")}`, maximum: 2 },
  flags: { ...REASON_FLAG, "duplicate-of": text("ID", "The finding that it repeats"), ...COMMON_FLAGS },
  run(session, flags, [id, word = ""]) {
    const typed = word.toLowerCase().replace(/[\s_]/g, "-");
    const disposition = DISPOSITIONS.find((known) => known === typed || known === `${typed}ed`);
    if (!id || !disposition) {
      throw new Failure(
        "usage",
        `dispose takes a finding, and one of ${DISPOSITIONS.join(", ")}`,
        'rereview accept dispose F-001 rejected --reason "WHY"',
      );
    }
    const reason = requireReason(flags.reason, `dispose ${id} ${disposition}`);
    return withAcceptance(session, flags, async (acceptance) => {
      await overrule(acceptance, { id, disposition, reason, duplicate_of: flags["duplicate-of"] });
      acceptance.save();
      return await printAcceptanceStatus(session, flags, acceptance, { next: "rereview accept resume" });
    });
  },
});
