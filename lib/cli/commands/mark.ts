import { markFirstVersion } from "../../track/chain/mark.ts";
import { count } from "../../wording.ts";
import { command, text } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../shared_flags.ts";
import { openTrackedChain } from "../tracking.ts";

export default command({
  brief: "Declare that review starts now: the worktree is the agent's first version",
  flags: { base: text("COMMIT", "Where the agent's work began (default: HEAD)"), ...REPO_FLAG, ...JSON_FLAG },
  async run(session, flags) {
    using open = await openTrackedChain(session, flags.repo);
    await markFirstVersion(open, flags.base);
    await open.save();
    analyseDetached(session, open.settled);
    const { base, tracks } = open.chain;
    const json = {
      base,
      files: tracks.map(({ path }) => path),
      next: tracks.length > 0
        ? "Review it, and commit"
        : "If the agent has committed its work, run: rereview mark --base COMMIT",
    };
    const text = () => [
      tracks.length > 0
        ? `The first version is ${count(tracks.length, "file")}, as they are now`
        : "Nothing differs from the base, so there is no first version yet",
    ];
    session.print(flags, { json, text });
    return EXIT.done;
  },
});
