// `rereview record`: makes a record from commits that already exist.

import { Failure } from "../../failure.ts";
import { withoutScan } from "../../snapshot/open_repository.ts";
import { Workspace } from "../../snapshot/workspace.ts";
import { recordPastCommits } from "../../track/records/past_commits.ts";
import { summariseRecord } from "../../track/tracking_status.ts";
import { command, text } from "../command.ts";
import { analyseDetached } from "../detached_analysis.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../common_flags.ts";
import { recordLine } from "../views/tracking.ts";

export default command({
  brief: "Make a record from commits that already exist",
  flags: {
    base: text("REV", "The commit before the agent's work"),
    agent: text("REV", "The commit that holds the agent's first version"),
    final: text("REV", "The commit with the corrections (default: HEAD)"),
    transcript: text("FILE", "The agent's .jsonl transcript, for the feedback"),
    ...REPO_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const { base, agent, final = "HEAD" } = flags;
    if (!base || !agent) {
      throw new Failure("usage", "record needs --base and --agent", "rereview record --base HEAD~2 --agent HEAD~1");
    }
    const home = session.requireHome();
    const { objects } = await Workspace.open(withoutScan(await session.repository(flags.repo)), { home });
    const record = await recordPastCommits(objects, {
      home,
      base,
      agent,
      final,
      transcript: flags.transcript && session.path(flags.transcript),
    });
    analyseDetached(session, [record]);
    const summary = summariseRecord(record);
    session.print(flags, {
      json: { ...summary, next: "rereview report" },
      text: () => [`Recorded in ${record.folder}`, recordLine(summary)],
    });
    return EXIT.done;
  },
});
