// `rereview submit`: records what an agent answers from its own shell.

import { PACKET_PREFIX } from "../../accept/round/questions.ts";
import { submitAnswer } from "../../accept/round/submit_answer.ts";
import { AgentClient } from "../../agent/client.ts";
import { DEFAULT_MODE } from "../../config/mode.ts";
import { pathInside, realPath } from "../../disk.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { Failure } from "../../failure.ts";
import { mayRunGates } from "../../gate/foreign_code.ts";
import { LIMITS, MIB } from "../../limits.ts";
import { lockReviews } from "../../review/drive_rounds.ts";
import { review } from "../../review/engine.ts";
import { submit } from "../../review/self_review.ts";
import { stateOfPacket } from "../../review/state.ts";
import { asLatestPass } from "../../snapshot/follow.ts";
import { readText } from "../../store/files.ts";
import type { ReviewState } from "../../store/formats/review_state.ts";
import { acceptanceToWorkOn, printAcceptanceResult, shellRequest } from "../acceptance.ts";
import { refuseInsideCall } from "../agents.ts";
import { command, repeated, text, type Values } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import {
  commandsFor,
  evidenceAbout,
  GATE_CHOICE_FLAGS,
  gateChoice,
  printReview,
  reviewRequest,
  runRequest,
  SUBJECT_FLAGS,
  subjectRequest,
} from "../review_request.ts";
import { EXIT, type Session } from "../session.ts";
import { CHANGE_FLAGS, CONTENT_FLAGS, JSON_FLAG, nextHere, openWorkspace, withoutMovingBase } from "../common_flags.ts";

export default command({
  brief: "Record the reply to a packet, a fix or a residual risk",
  description: "It exits 3, and records nothing, if the content has changed since the packet. Otherwise it ends as " +
    '"rereview review" does, but calls no agent.',
  flags: {
    packet: text("ID", "The packet that this answers"),
    file: text("FILE", "The reply as JSON; - for standard input"),
    fix: repeated("TEXT", "Note a fix that you made; only a review closes its finding"),
    risk: repeated("TEXT", "Note a residual risk"),
    target: SUBJECT_FLAGS.target,
    ...CONTENT_FLAGS,
    ...GATE_CHOICE_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    const { packet: packetId, file, fix: fixes = [], risk: risks = [] } = flags;
    const reply = packetId && file ? { packetId, text: await readReply(session, file) } : undefined;
    if (!reply && (packetId || file || fixes.length + risks.length === 0)) {
      throw new Failure("usage", "Give --packet and --file together, or --fix or --risk", "rereview packet");
    }
    const ofWorktree = await openEvidence(await openWorkspace(session, flags));
    using _lock = await lockReviews(ofWorktree.workspace, session.progress);
    using interruption = catchInterruption();
    const client = AgentClient.withNoAgent(interruption.signal);

    if (reply?.packetId.startsWith(PACKET_PREFIX)) {
      const acceptance = await acceptanceToWorkOn(ofWorktree);
      const packetCommand = nextHere("rereview packet --accept", flags);
      const result = await submitAnswer(acceptance, shellRequest(session, acceptance, client), {
        ...reply,
        packetCommand,
      });
      const verdictCode = await printAcceptanceResult(session, flags, result, client);
      // While more packets are to come, nothing has gone wrong.
      return result.awaited.length > 0 ? EXIT.done : verdictCode;
    }

    // The packet knows what it was about, so none of that has to be typed again.
    const issuer = reply && stateOfPacket(ofWorktree.workspace.loops, reply.packetId);
    const chosen = withPacketsChoices(flags, issuer?.chosen_by);
    const evidence = await evidenceAbout(session, ofWorktree, chosen);
    const { workspace } = evidence;
    const { root } = workspace.repository;
    const given = subjectRequest(session, workspace, chosen);
    const target = given.target ?? issuer?.target ?? null;
    const subject = { ...given, ...asLatestPass(given, workspace.loops.readLoop()), target };
    const targetFromHere = target !== null && Deno.cwd() !== root ? `${root}/${target}` : target;
    const commands = commandsFor({
      ...withoutMovingBase(chosen),
      fix: false,
      mode: subject.mode === DEFAULT_MODE ? undefined : subject.mode,
      target: flags.target ?? targetFromHere,
    });
    let runGates = true;
    const context = await submit(evidence, subject, {
      reply,
      replyFile: file && pathInside(root, realPath(session.path(file)) ?? ""),
      fixes,
      risks,
      packetCommand: commands.packet,
      check({ observation }) {
        runGates = mayRunGates(workspace, observation, gateChoice(session, chosen));
      },
    });
    const request = reviewRequest(subject, runRequest(session, workspace, client), commands);
    const finished = await review(evidence, { ...request, runGates }, context);
    return await printReview(session, flags, { ...finished, evidence });
  },
});

function withPacketsChoices<F extends Values<typeof CONTENT_FLAGS & typeof GATE_CHOICE_FLAGS> & { base?: string }>(
  flags: F,
  { rev, staged = false, base, run_gates }: ReviewState["chosen_by"] = {},
): F {
  const content = flags.rev === undefined && !flags.staged && (rev !== undefined || staged)
    ? { rev, staged, base }
    : {};
  const gates = flags.gates || flags["no-gates"] ? {} : { gates: run_gates === true, "no-gates": run_gates === false };
  return { ...flags, ...content, ...gates };
}

async function readReply(session: Session, file: string): Promise<string> {
  const maxBytes = LIMITS.parsedOutputBytes;
  const text = file === "-" || file === "/dev/stdin"
    ? await session.input(maxBytes)
    : readText(session.path(file), { what: "reply", hint: "Check the path given to --file", maxBytes });
  if (text === undefined) {
    throw new Failure("usage", `The reply is over the limit of ${maxBytes / MIB} MiB`, "Shorten it");
  }
  return text;
}
