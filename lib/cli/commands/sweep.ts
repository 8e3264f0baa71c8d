// `rereview sweep`: catches up on every worktree's commits, and drops the idle chains.

import { summariseRecord } from "../../track/tracking_status.ts";
import { sweepChains } from "../../track/sweep.ts";
import { count } from "../../wording.ts";
import { userSettings } from "../agents.ts";
import { command } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";
import { recordLine } from "../views/tracking.ts";

export default command({
  brief: "Record missed commits in every worktree, and drop the snapshots of idle ones",
  flags: JSON_FLAG,
  async run(session, flags) {
    const staleDays = userSettings(session).values.stale_days;
    const { settled, dropped, warnings } = await sweepChains({
      home: session.requireHome(),
      env: session.env,
      staleDays,
      scope: "sweep",
    });
    analyseDetached(session, settled);
    const records = settled.map(summariseRecord);
    const text = () => [
      `Settled ${count(records.length, "record")}, and dropped ${count(dropped.length, "chain")}`,
      ...records.map(recordLine),
      ...dropped.map((root) => `  dropped: ${root}`),
    ];
    session.print(flags, { json: { records, dropped, warnings, next: "rereview report" }, text });
    return EXIT.done;
  },
});
