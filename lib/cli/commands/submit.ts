import { AcceptanceStore } from "../../accept/verdict/acceptance_store.ts";
import { PACKET_PREFIX } from "../../accept/round/roles.ts";
import { AgentClient } from "../../agent/client.ts";
import { replyFromText } from "../../agent/driver.ts";
import { pathInside, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { LIMITS, MIB } from "../../limits.ts";
import { readText } from "../../store/files.ts";
import { lockReviews, review } from "../../review/engine.ts";
import { submit, targetOfPacket } from "../../review/self_review.ts";
import { asLatestPass } from "../../snapshot/follow.ts";
import { submitAnswer } from "../acceptance.ts";
import { refuseInsideCall } from "../agents.ts";
import { command, repeated, text } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import { commandsFor, reviewRequest, SUBJECT_FLAGS, subjectRequest } from "../review_request.ts";
import type { Session } from "../session.ts";
import { CHANGE_FLAGS, JSON_FLAG, openWorkspace } from "../shared_flags.ts";
import { printReview } from "../views/review.ts";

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
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    const { packet: packetId, file, fix: fixes = [], risk: risks = [] } = flags;
    if (!packetId !== !file || (!packetId && fixes.length + risks.length === 0)) {
      throw new Failure("usage", "Give --packet and --file together, or --fix or --risk", "rereview packet");
    }
    const reply = packetId ? { packetId, json: await readReply(session, file!) } : undefined;
    const workspace = await openWorkspace(session, flags);
    using _lock = await lockReviews(workspace, session.progress);
    using interruption = catchInterruption();
    const client = AgentClient.withNoAgent(interruption.signal);
    if (reply?.packetId.startsWith(PACKET_PREFIX)) {
      return await submitAnswer(session, flags, {
        ...reply,
        acceptance: await AcceptanceStore.require(workspace),
        client,
      });
    }
    const { root } = workspace.repository;
    const given = subjectRequest(session, workspace, flags);
    const target = given.target ?? (packetId ? targetOfPacket(workspace, packetId) : null);
    const subject = { ...given, ...asLatestPass(given, workspace.loops.readLoop()), target };
    const commands = commandsFor({
      ...flags,
      fix: false,
      mode: subject.mode === "default" ? undefined : subject.mode,
      target: flags.target ?? (target && (Deno.cwd() === root ? target : `${root}/${target}`)),
    });
    const replyFile = file && pathInside(root, realPath(session.path(file)) ?? "");
    const desk = await submit(workspace, subject, { reply, replyFile, fixes, risks, packetCommand: commands.packet });
    return printReview(
      session,
      flags,
      await review(workspace, reviewRequest(session, subject, { client, commands }), desk),
    );
  },
});

async function readReply(session: Session, file: string): Promise<unknown> {
  const maxBytes = LIMITS.parsedOutputBytes;
  const text = file === "-" || file === "/dev/stdin"
    ? await session.input(maxBytes)
    : readText(session.path(file), { what: "reply", hint: "Check the path given to --file", maxBytes });
  if (text === undefined) {
    throw new Failure("usage", `The reply is over the limit of ${maxBytes / MIB} MiB`, "Shorten it");
  }
  const parsed = replyFromText(text);
  if ("reply" in parsed) return parsed.reply;
  throw new Failure(
    "invalid",
    parsed.error.replace(/^Its/, "The"),
    "Submit one JSON object that fits the packet's schema",
  );
}
