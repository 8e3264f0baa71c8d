// `rereview settle`: catches up on this worktree's commits that the git hook has missed.

import { summariseRecord } from "../../track/tracking_status.ts";
import { followCommits, settleChain } from "../../track/sweep.ts";
import { count } from "../../wording.ts";
import { command } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../common_flags.ts";
import { openTrackedChain } from "../tracking.ts";
import { recordLine } from "../views/tracking.ts";

export default command({
  brief: "Make the records of this worktree's commits that the git hook has missed",
  flags: { ...REPO_FLAG, ...JSON_FLAG },
  async run(session, flags) {
    using open = await openTrackedChain(session, flags.repo);
    await settleChain(open);
    await open.save({ idle: true });
    const warnings: string[] = [];
    const { home, chain } = open;
    open.settled.push(...await followCommits({ home, env: session.env, only: chain.common_dir }, warnings));
    analyseDetached(session, open.settled);
    // An amend or a follow-up writes a record again, and only its last state is listed.
    const latest = new Map(open.settled.map((record) => [record.folder, record]));
    const records = [...latest.values()].map(summariseRecord);
    const text = () => [
      records.length > 0 ? `Settled ${count(records.length, "record")}:` : "There is nothing to settle",
      ...records.map(recordLine),
    ];
    session.print(flags, { json: { records, warnings, next: "rereview report" }, text });
    return EXIT.done;
  },
});
