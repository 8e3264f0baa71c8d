// `rereview accept init`: writes a template for a charter, or freezes one.

import template from "../../../../adapters/charter.md" with { type: "text" };
import { freeze, readTerms } from "../../../accept/freeze.ts";
import { loadProfile } from "../../../accept/charter/profile.ts";
import { exists } from "../../../disk.ts";
import { openEvidence } from "../../../evidence/open_evidence.ts";
import { replaceUsersFile } from "../../../store/files.ts";
import { lockReviews } from "../../../review/drive_rounds.ts";
import { shellWord } from "../../../wording.ts";
import { refuseInsideCall } from "../../agents.ts";
import { command, positive, text, toggle } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { changeRequest, CONFIG_FLAGS, openWorkspace } from "../../common_flags.ts";
import { COMMON_FLAGS, printAcceptanceStatus } from "./common.ts";

export const TERMS_FLAGS = {
  charter: text("FILE", "Markdown with a goal, a scope and a list of acceptance criteria"),
  profile: text("NAME", "software (the default), generic, specification, manuscript, agent-skill, or your own"),
  base: text("REV", "Measure the work from the merge base with REV"),
  "allow-degraded": toggle("Let roles that come through packet and submit support a PASS"),
  ...CONFIG_FLAGS,
};

export default command({
  brief: "Freeze a charter, with the profile, base, scope, gate config and round limit",
  description: "With no --charter it writes charter.md, for you to fill in.",
  flags: { ...TERMS_FLAGS, "max-rounds": positive("The round limit (default: the config's)"), ...COMMON_FLAGS },
  async run(session, flags) {
    refuseInsideCall(session);
    const evidence = await openEvidence(await openWorkspace(session, flags));
    const { workspace } = evidence;
    const name = flags.profile ?? "software";
    const profile = loadProfile(name, { home: session.home, path: session.path(name) });
    if (!flags.charter) {
      const path = `${workspace.repository.root}/charter.md`;
      const isNew = !exists(path);
      if (isNew) replaceUsersFile(path, template);
      const reason = isNew ? `Wrote a template to ${path}` : `${path} is already there`;
      const typed = Deno.cwd() === workspace.repository.root ? "charter.md" : shellWord(path);
      const next = `Fill it in, then run: rereview accept init --charter ${typed}`;
      session.print(flags, { json: { state: "INIT", verdict: null, reason, path, next }, text: () => [reason] });
      return EXIT.done;
    }
    using _lock = await lockReviews(workspace, session.progress);
    const request = {
      ...changeRequest(session, { ...flags, mode: undefined }),
      charter: session.path(flags.charter),
      profile,
      allowDegraded: flags["allow-degraded"],
    };
    const read = await readTerms(workspace, request);
    const acceptance = await freeze(evidence, { ...read, maxRounds: flags["max-rounds"] ?? read.maxRounds });
    return await printAcceptanceStatus(session, flags, acceptance, { warnings: read.warnings });
  },
});
