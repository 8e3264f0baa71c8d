// `rereview packet`: prints the next question for an agent that reviews in its own shell.

import { currentAcceptance } from "../../accept/current_acceptance.ts";
import { AgentClient } from "../../agent/client.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { allWarnings } from "../../review/context.ts";
import { lockReviews } from "../../review/drive_rounds.ts";
import { acceptedAgents } from "../../review/loop_policy.ts";
import { instructionsFor, reviewerPromptFor } from "../../review/packets/prompt.ts";
import { REVIEWER_REPLY_SCHEMA } from "../../review/packets/reply.ts";
import { issuePacket } from "../../review/self_review.ts";
import { asLatestPass } from "../../snapshot/follow.ts";
import { acceptanceToWorkOn, printQuestion } from "../acceptance.ts";
import { openAgentClient, refuseInsideCall } from "../agents.ts";
import { command, text, toggle } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import {
  commandsFor,
  evidenceAbout,
  GATE_CHOICE_FLAGS,
  gateChoice,
  SUBJECT_FLAGS,
  subjectRequest,
} from "../review_request.ts";
import { EXIT } from "../session.ts";
import {
  CHANGE_FLAGS,
  CONTENT_FLAGS,
  JSON_FLAG,
  nextHere,
  openWorkspace,
  refuseBoth,
  withoutMovingBase,
} from "../common_flags.ts";
import { packetLines } from "../views/packet.ts";

export default command({
  brief: "Print the next review packet, for an agent that reviews in its own shell",
  description: "Answer it with JSON that fits the printed schema, and record that with: rereview submit",
  flags: {
    reviewer: text("ID", "The next packet of this reviewer, such as code-review:spec"),
    accept: toggle("The next question of the acceptance: for a reviewer, the owner or the evaluator"),
    ...CONTENT_FLAGS,
    ...GATE_CHOICE_FLAGS,
    ...SUBJECT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    refuseBoth(flags, "accept", "rev");
    refuseBoth(flags, "accept", "staged");
    const evidence = await evidenceAbout(session, await openEvidence(await openWorkspace(session, flags)), flags);
    const { workspace } = evidence;
    using _lock = await lockReviews(workspace, session.progress);
    const isFrozen = workspace.source.kind !== "worktree";
    const isAboutTheLoop = isFrozen || (flags.target ?? flags.spec ?? flags.reviewer ?? flags.mode) !== undefined;
    const awaitsAnswer = async () => (await currentAcceptance(evidence))?.verdicts()[0]?.blocker === "awaiting";
    if (flags.accept || (!isAboutTheLoop && await awaitsAnswer())) {
      using interruption = catchInterruption();
      const client = AgentClient.withNoAgent(interruption.signal);
      return await printQuestion(session, flags, { acceptance: await acceptanceToWorkOn(evidence), client });
    }

    const commands = commandsFor(withoutMovingBase(flags));
    const given = subjectRequest(session, workspace, flags);
    const subject = flags.restart ? given : { ...given, ...asLatestPass(given, workspace.loops.readLoop()) };
    const { rev, staged, base } = flags;
    const { runGates } = gateChoice(session, flags);
    const request = {
      ...subject,
      counts: acceptedAgents({ client: openAgentClient(session, workspace.repository, {}), offline: false }),
      maxRounds: flags["max-rounds"],
      readAgain: flags["no-cache"],
      chosenBy: isFrozen || runGates !== undefined ? { rev, staged, base, run_gates: runGates } : undefined,
    };
    const choice = { reviewer: flags.reviewer, packetCommand: commands.packet };
    const { context, tasks, task } = await issuePacket(evidence, request, choice);
    const about = { snapshot_id: context.live.id, pending: tasks.length, warnings: allWarnings(context) };
    if (!task) {
      session.print(flags, {
        json: { ...about, packet_id: null, next: tasks.length > 0 ? commands.packet : commands.review },
        text: () => ["No packet awaits an answer: this content has been read as it stands"],
      });
      return EXIT.done;
    }
    session.print(flags, {
      json: {
        ...about,
        ...task.packet,
        role: "reviewer",
        instructions: instructionsFor(task.reviewer),
        schema: REVIEWER_REPLY_SCHEMA,
        next: nextHere(`rereview submit --packet ${task.packet.packet_id} --file -`, flags),
      },
      text: () => packetLines(reviewerPromptFor(task), REVIEWER_REPLY_SCHEMA),
    });
    return EXIT.done;
  },
});
