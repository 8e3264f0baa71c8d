import { AcceptanceStore } from "../../accept/verdict/acceptance_store.ts";
import { AgentClient } from "../../agent/client.ts";
import { Failure } from "../../failure.ts";
import { acceptedAgents, lockReviews } from "../../review/engine.ts";
import { emptyOutcome } from "../../review/outcome.ts";
import { instructionsFor, reviewerPromptFor } from "../../review/packets/prompt.ts";
import { REVIEWER_REPLY_SCHEMA } from "../../review/packets/reply.ts";
import { maxRounds } from "../../review/rounds.ts";
import { issue, pendingPackets } from "../../review/self_review.ts";
import { asLatestPass } from "../../snapshot/follow.ts";
import { chooseFrom, count } from "../../wording.ts";
import { printQuestion } from "../acceptance.ts";
import { openAgentClient, refuseInsideCall } from "../agents.ts";
import { command, text, toggle } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import { commandsFor, SUBJECT_FLAGS, subjectRequest } from "../review_request.ts";
import { EXIT } from "../session.ts";
import { CHANGE_FLAGS, JSON_FLAG, openWorkspace, repeatFlags } from "../shared_flags.ts";
import { packetLines } from "../views/packet.ts";

export default command({
  brief: "Print the next review packet, for an agent that reviews in its own shell",
  description: "Answer it with JSON that fits the printed schema, and record that with: rereview submit",
  flags: {
    reviewer: text("ID", "The next packet of this reviewer, such as code-review:spec"),
    accept: toggle("The next question of the acceptance: for a reviewer, the owner or the evaluator"),
    ...SUBJECT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    const workspace = await openWorkspace(session, flags);
    using _lock = await lockReviews(workspace, session.progress);
    const acceptance = flags.accept
      ? await AcceptanceStore.require(workspace)
      : await AcceptanceStore.current(workspace);
    const isAboutTheLoop = flags.target ?? flags.spec ?? flags.reviewer ?? flags.mode;
    if (acceptance && (flags.accept || (!isAboutTheLoop && acceptance.verdicts()[0]?.blocker === "awaiting"))) {
      using interruption = catchInterruption();
      return await printQuestion(session, flags, { acceptance, client: AgentClient.withNoAgent(interruption.signal) });
    }
    const commands = commandsFor(flags);
    const subject = subjectRequest(session, workspace, flags);
    const { desk, assignments, overBudget } = await pendingPackets(workspace, {
      ...subject,
      ...flags.restart ? {} : asLatestPass(subject, workspace.loops.readLoop()),
      accepts: acceptedAgents({ client: openAgentClient(session, workspace.repository, {}), offline: false }),
      maxRounds: flags["max-rounds"],
      useCache: !flags["no-cache"],
    });
    workspace.saveCache();
    if (desk.live.content.length === 0) {
      const { reason, next } = emptyOutcome(desk);
      throw new Failure("broken", reason, next);
    }
    if (overBudget) {
      const limit = maxRounds(desk);
      const hint = `Go on, on the record, with: ${commands.packet} --max-rounds ${
        Math.max(limit, desk.state.rounds.length) + 1
      }`;
      throw new Failure("invalid", `All ${count(limit, "round")} are spent`, hint);
    }
    const known = desk.panel.reviewers.map(({ id }) => id);
    if (flags.reviewer && !known.includes(flags.reviewer)) {
      throw new Failure("usage", `Unknown reviewer "${flags.reviewer}"`, chooseFrom(flags.reviewer, known));
    }
    const assignment = assignments.find(({ reviewer }) => reviewer.id === (flags.reviewer ?? reviewer.id));
    const about = { snapshot_id: desk.live.id, pending: assignments.length, warnings: desk.warnings };
    if (!assignment) {
      await desk.save();
      const json = { ...about, packet_id: null, next: assignments.length ? commands.packet : commands.review };
      session.print(flags, {
        json,
        text: () => ["No packet awaits an answer: this content has been read as it stands"],
      });
      return EXIT.done;
    }
    await issue(desk, assignment);
    const { packet, reviewer } = assignment;
    const next = `rereview submit --packet ${packet.packet_id} --file -${repeatFlags(flags, ["repo", "cache-dir"])}`;
    session.print(flags, {
      json: {
        ...about,
        ...packet,
        role: "reviewer",
        instructions: instructionsFor(reviewer),
        schema: REVIEWER_REPLY_SCHEMA,
        next,
      },
      text: () => packetLines(reviewerPromptFor(assignment), REVIEWER_REPLY_SCHEMA),
    });
    return EXIT.done;
  },
});
