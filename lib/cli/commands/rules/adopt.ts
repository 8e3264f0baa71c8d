// `rereview rules adopt`: turns a stored proposal into a rule of the repository.

import { loadConfig } from "../../../config/load.ts";
import { Failure } from "../../../failure.ts";
import { commonDir } from "../../../git/repository.ts";
import { RULE_KINDS } from "../../../store/formats/proposals.ts";
import { adoptionEdits, ruleFrom } from "../../../report/rules/adopt.ts";
import { readProposals } from "../../../report/rules/suggest.ts";
import { refuseInsideCall, userSettings } from "../../agents.ts";
import { choice, command } from "../../command.ts";
import { repeatFlags } from "../../shared_flags.ts";
import { applyEdits, EDIT_FLAGS } from "./common.ts";

/** The file that each agent reads its instructions from. The others read AGENTS.md. */
const OWN_INSTRUCTION_FILE = new Map<unknown, string>([["claude", "CLAUDE.md"], ["gemini", "GEMINI.md"]]);

export default command({
  brief: "Show the edit that a proposal takes, and apply it",
  positional: { placeholder: "ID", brief: "From rules suggest", maximum: 1 },
  flags: { as: choice(RULE_KINDS, "Adopt it as another kind of rule"), ...EDIT_FLAGS },
  async run(session, flags, [id = ""]) {
    refuseInsideCall(session);
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const proposals = await readProposals(session.requireHome(), commonDir(repository));
    const proposal = proposals.find((other) => other.id.toLowerCase() === id.toLowerCase());
    if (!proposal) {
      throw new Failure(
        "usage",
        id ? `There is no proposal ${id}` : "adopt takes a proposal's id",
        "rereview rules suggest",
      );
    }
    const config = await loadConfig(repository.root);
    if (config.values.rules.some((rule) => rule.id === proposal.id)) {
      throw new Failure("usage", `${proposal.id} is already adopted`, "rereview rules list");
    }
    const { agent } = userSettings(session).values;
    const newFile = OWN_INSTRUCTION_FILE.get(agent) ?? "AGENTS.md";
    const edits = adoptionEdits(ruleFrom(proposal, flags.as ?? proposal.kind), { root, config, newFile });
    const again = `rereview rules adopt ${proposal.id}${repeatFlags(flags, ["as", "repo"])}`;
    return applyEdits(session, flags, {
      root,
      edits,
      again,
      done: `Adopted ${proposal.id}. What was reviewed without it will be reviewed again`,
    });
  },
});
