// `rereview rules adopt`: turns a stored proposal into a rule of the repository.

import { loadConfig } from "../../../config/load.ts";
import { Failure } from "../../../failure.ts";
import { RULE_KINDS } from "../../../store/formats/kinds.ts";
import { adoptionEdits, ruleFrom } from "../../../report/rules/adopt.ts";
import { refuseInsideCall } from "../../agents.ts";
import { choice, command } from "../../command.ts";
import { repeatFlags } from "../../common_flags.ts";
import { agentsInUse, applyEdits, EDIT_FLAGS, proposalNamed, rowsOf } from "./common.ts";

export default command({
  brief: "Make a proposal a rule of this repository, and show the edit",
  positional: { placeholder: "ID", brief: "From rules suggest, or from a report", maximum: 1 },
  flags: { as: choice(RULE_KINDS, "Adopt it as another kind of rule"), ...EDIT_FLAGS },
  async run(session, flags, [id = ""]) {
    refuseInsideCall(session);
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const proposal = await proposalNamed(session, repository, { id, verb: "adopt" });
    const config = await loadConfig(repository.root);
    if (config.values.rules.some((rule) => rule.id === proposal.id)) {
      throw new Failure("usage", `${proposal.id} is already adopted`, "rereview rules list");
    }
    const agents = agentsInUse(session, (await rowsOf(session, repository)).rows);
    const edits = adoptionEdits(ruleFrom(proposal, flags.as ?? proposal.kind), { root, config, agents });
    const again = `rereview rules adopt ${proposal.id}${repeatFlags(flags, ["as", "repo"])}`;
    return applyEdits(session, flags, {
      root,
      edits,
      again,
      done: `Adopted ${proposal.id}. What was reviewed without it will be reviewed again`,
    });
  },
});
