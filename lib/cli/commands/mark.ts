// `rereview mark`: declares the worktree to be the agent's first version.

import { markFirstVersion } from "../../track/chain/mark.ts";
import { count } from "../../wording.ts";
import { command, text } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../common_flags.ts";
import { openTrackedChain } from "../tracking.ts";

export default command({
  brief: "Take the worktree as the agent's first version, and count corrections from here",
  flags: { base: text("COMMIT", "Where the agent's work began (default: HEAD)"), ...REPO_FLAG, ...JSON_FLAG },
  async run(session, flags) {
    using open = await openTrackedChain(session, flags.repo);
    await markFirstVersion(open, flags.base);
    await open.save();
    analyseDetached(session, open.settled);
    const files = open.chain.tracks.map(({ path }) => path);
    let next = "Review it, and commit";
    let summary = `The first version is ${count(files.length, "file")}, as they are now`;
    if (files.length === 0) {
      next = "If the agent has committed its work, run: rereview mark --base COMMIT";
      summary = "Nothing differs from the base, so there is no first version yet";
    }
    session.print(flags, { json: { base: open.chain.base, files, next }, text: () => [summary] });
    return EXIT.done;
  },
});
