// `rereview rules retire`: takes an adopted rule out of the config and the instruction files.

import { loadConfig } from "../../../config/load.ts";
import { Failure } from "../../../failure.ts";
import { retirementEdits } from "../../../report/rules/adopt.ts";
import { refuseInsideCall } from "../../agents.ts";
import { command } from "../../command.ts";
import { repeatFlags } from "../../common_flags.ts";
import { applyEdits, EDIT_FLAGS } from "./common.ts";

export default command({
  brief: "Remove an adopted rule",
  positional: { placeholder: "ID", brief: "From rules list", maximum: 1 },
  flags: EDIT_FLAGS,
  async run(session, flags, [id = ""]) {
    refuseInsideCall(session);
    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const config = await loadConfig(repository.root);
    const rule = config.values.rules.find((other) => other.id.toLowerCase() === id.toLowerCase());
    if (!rule) {
      throw new Failure(
        "usage",
        id ? `There is no adopted rule ${id}` : "retire takes a rule's id",
        "rereview rules list",
      );
    }
    const again = `rereview rules retire ${rule.id}${repeatFlags(flags, ["repo"])}`;
    return applyEdits(session, flags, {
      root,
      edits: retirementEdits(rule.id, { root, config }),
      again,
      done: `Retired ${rule.id}`,
    });
  },
});
