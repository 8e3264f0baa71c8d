// `rereview rules suggest`: proposes a rule for each problem that recurs.

import { loadConfig } from "../../../config/load.ts";
import { LIMITS } from "../../../limits.ts";
import { Failure } from "../../../failure.ts";
import { commonDir } from "../../../git/repository.ts";
import type { Proposal } from "../../../store/formats/proposals.ts";
import { groupByMeaning, groupPlainly } from "../../../report/rules/grouping.ts";
import { occurrencesIn } from "../../../report/rules/occurrences.ts";
import { describeBacktest } from "../../../report/rules/patterns.ts";
import { earlierProposals, propose, storeProposals } from "../../../report/rules/suggest.ts";
import { groupByRemovedCall } from "../../../report/rules/unanalysed.ts";
import { awaitsAnalysis } from "../../../report/totals.ts";
import { openEvidence } from "../../../evidence/open_evidence.ts";
import { pastFindings } from "../../../evidence/past_findings.ts";
import { count, someOf } from "../../../wording.ts";
import { AGENT_FLAG, openAgentClient, userSettings } from "../../agents.ts";
import { command, positive, toggle } from "../../command.ts";
import { catchInterruption } from "../../interruption.ts";
import { EXIT } from "../../session.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../../common_flags.ts";
import type { Line } from "../../terminal.ts";
import { rowsOf } from "./common.ts";

const PROPOSALS_SHOWN = 15;
const REMEDIES = {
  pattern: "A pattern gate",
  instruction: "A line for the agent's instructions",
  reviewer: "A reviewer rule",
  test: "A test to write",
};

export default command({
  brief: "Propose a rule for each problem that recurs in this repository",
  flags: {
    "no-ai": toggle("Group by category, gate rule and path, with no model call"),
    "min-count": positive("How often a problem must have occurred (default: 2)"),
    ...AGENT_FLAG,
    ...STATE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const evidence = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const { repository } = evidence.workspace;
    const { rows, warnings } = await rowsOf(session, repository);
    const settings = userSettings(session).values;
    const minCount = flags["min-count"] ?? 2;
    const adopted = (await loadConfig(repository.root)).values.rules;
    const occurrences = occurrencesIn(rows, (await pastFindings(evidence)).slice(-LIMITS.findingsForRules));
    using interruption = catchInterruption();
    const client = openAgentClient(session, repository, { agent: flags.agent, signal: interruption.signal });
    const usesAi = !flags["no-ai"] && !settings.no_ai && client.agentFor("summarizer") &&
      occurrences.length >= minCount;
    const groups = usesAi
      ? await groupByMeaning(occurrences, { client, limit: settings.patch_limit, warnings })
      : groupPlainly(occurrences);
    if ("error" in groups) {
      throw new Failure(
        "broken",
        `The summarizer failed. ${groups.error}`,
        `${groups.hint}, or run: rereview rules suggest --no-ai`,
      );
    }
    const home = session.requireHome();
    const earlier = await earlierProposals(home, commonDir(repository));
    const unanalysed = groupByRemovedCall(rows);
    const options = { rows, adopted, earlier, minCount, most: PROPOSALS_SHOWN, warnings };
    const proposals = (await propose([...groups, ...unanalysed], options)).map(({ proposal }) => proposal);
    await storeProposals(home, commonDir(repository), proposals);
    const problems = occurrences.length + unanalysed.flatMap(({ members }) => members).length;
    const dismissed = earlier.dismissed.map(({ id }) => id);

    const pending = rows.filter(awaitsAnalysis).length;
    if (pending > 0) {
      warnings.push(
        `${
          count(pending, "record awaits", "records await")
        } analysis. Until then, only a call that keeps being taken out is found there. Run: rereview analyze`,
      );
    }
    let next = pending > 0 ? "rereview analyze" : "rereview report";
    if (proposals[0]) next = `rereview rules adopt ${proposals[0].id}`;
    else if (rows.length === 0) next = "rereview import, or for a rule that you already know: rereview rules add TEXT";
    const text = (): Line[] => [
      `${count(proposals.length, "proposal")}, from ${count(problems, "problem")}`,
      ...dismissed.length > 0 ? [`Dismissed, and left out: ${someOf(dismissed)}`] : [],
      ...proposals.flatMap(proposalLines),
      "",
    ];
    session.print(flags, { json: { proposals, dismissed, calls: client.calls, warnings, next }, text });
    return EXIT.done;
  },
});

function proposalLines(proposal: Proposal): Line[] {
  const { id, title, kind, remedy, pattern, paths, backtest, examples } = proposal;
  const facts = [count(proposal.count, "time"), `${count(proposal.lines, "line")} of rework`];
  // A category is the analyst's, even where no model made the group.
  if (proposal.model_labelled || proposal.category) facts.push("model-labelled");
  return [
    "",
    [["bold", id], `  ${title}  `, ["dim", facts.join(", ")]],
    `    ${REMEDIES[kind]}${paths?.length ? `, for ${paths.join(", ")}` : ""}: ${remedy}`,
    ...backtest ? [`    ${pattern} ${describeBacktest(backtest)}`] : [],
    ...examples.map((
      { record, folder, file, summary },
    ): Line => [`    - ${file}: ${summary.slice(0, 100)}  `, ["dim", folder ?? record]]),
  ];
}
