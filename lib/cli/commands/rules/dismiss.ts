// `rereview rules dismiss`: keeps a proposal out of later suggestions and reports.

import { commonDir } from "../../../git/repository.ts";
import { loadConfig } from "../../../config/load.ts";
import { Failure } from "../../../failure.ts";
import { setDismissed } from "../../../report/rules/suggest.ts";
import { refuseInsideCall } from "../../agents.ts";
import { command, toggle } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { JSON_FLAG, repeatFlags, REPO_FLAG } from "../../common_flags.ts";
import { proposalNamed } from "./common.ts";

export default command({
  brief: "Stop a proposal from being suggested again",
  positional: { placeholder: "ID", brief: "From rules suggest, or from a report", maximum: 1 },
  flags: { undo: toggle("Let it be suggested again"), ...REPO_FLAG, ...JSON_FLAG },
  async run(session, flags, [given = ""]) {
    refuseInsideCall(session);
    const repository = await session.repository(flags.repo);
    const here = repeatFlags(flags, ["repo"]);
    const { rules } = (await loadConfig(repository.root)).values;
    const adopted = rules.find(({ id }) => id.toLowerCase() === given.toLowerCase());
    if (adopted && !flags.undo) {
      throw new Failure("usage", `${adopted.id} is adopted`, `rereview rules retire ${adopted.id}${here}`);
    }
    const proposal = await proposalNamed(session, repository, { id: given, verb: "dismiss" });
    const { id, title } = proposal;
    const dismissed = !flags.undo;
    await setDismissed(session.requireHome(), commonDir(repository), { proposal, dismissed });
    const said = dismissed
      ? [`Dismissed ${id}: ${title}`, `To take that back, run: rereview rules dismiss ${id} --undo${here}`]
      : [`${id} can be suggested again: ${title}`];
    session.print(flags, { json: { id, dismissed, next: `rereview rules suggest${here}` }, text: () => said });
    return EXIT.done;
  },
});
