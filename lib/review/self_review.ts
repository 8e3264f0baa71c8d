// `packet` and `submit`: an agent that reviews in its own shell takes a packet, and submits its reply.

import { takeReply } from "../agent/ask.ts";
import { SELF } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { Failure } from "../failure.ts";
import { gateStatuses } from "../gate/gate_status.ts";
import type { PacketReceipt, ReviewState } from "../store/formats/review_state.ts";
import { chooseFrom, someOf } from "../wording.ts";
import { openContext, type ReviewContext, saveContext, type SubjectRequest } from "./context.ts";
import { noteFixes, noteReply, noteRisks } from "./notes.ts";
import { emptyOutcome } from "./outcome.ts";
import { enterReply, keepFindings } from "./packets/enter_reply.ts";
import { planPackets, type ReviewTask } from "./packets/plan.ts";
import { parseReviewerReply, refusalOf } from "./packets/reply.ts";
import { refuseMissingContent } from "./packets/sections.ts";
import { allRoundsSpent, maxRounds, mayBeReviewed, nextLimit, setRoundLimit } from "./rounds.ts";

const RECEIPTS_KEPT = 50;
/** A packet's id starts with that of its snapshot. */
const PACKET_ID = /^([0-9a-f]{12})-[0-9a-f]{8}$/;

export interface PacketRequest extends SubjectRequest {
  maxRounds?: number;
  /** The limit of the agent that would get the packets. */
  maxPacketBytes?: number;
  chosenBy?: ReviewState["chosen_by"];
}

export interface Pending {
  context: ReviewContext;
  tasks: ReviewTask[];
  /** The round budget forbids them. */
  overBudget: boolean;
}

/** The packets that await an answer. */
export async function pendingPackets(store: EvidenceStore, request: PacketRequest): Promise<Pending> {
  const context = await openContext(store, request);
  if (request.maxRounds) setRoundLimit(context, request.maxRounds);
  await refuseMissingContent(context);
  const tasks = context.live.content.length > 0 ? await planPackets(context, request.maxPacketBytes) : [];
  const gates = request.target === null ? await gateStatuses(context.observation) : [];
  const failed = gates.filter(({ outcome }) => outcome === "failed" || outcome === "errored").map(({ id }) => id);
  if (failed.length > 0) {
    context.warnings.push(
      `A review of this content may be wasted, since these gates did not pass on it: ${someOf(failed)}`,
    );
  }
  return { context, tasks, overBudget: tasks.length > 0 && !mayBeReviewed(context) };
}

/** Picks the next packet, of `reviewer` if one is named, and remembers what a reply to it will vouch for. */
export async function issuePacket(
  store: EvidenceStore,
  request: PacketRequest,
  { reviewer, packetCommand }: { reviewer: string | undefined; packetCommand: string },
): Promise<Pending & { task: ReviewTask | undefined }> {
  const pending = await pendingPackets(store, request);
  const { context, tasks } = pending;
  store.workspace.saveCache();
  if (context.live.content.length === 0) {
    const { reason, next } = emptyOutcome(context);
    throw new Failure("broken", reason, next);
  }
  if (pending.overBudget) {
    const hint = `Go on with: ${packetCommand} --max-rounds ${nextLimit(context)}`;
    throw new Failure("invalid", allRoundsSpent(maxRounds(context)), hint);
  }
  const known = context.reviewerSet.reviewers.map(({ id }) => id);
  if (reviewer && !known.includes(reviewer)) {
    throw new Failure("usage", `Unknown reviewer "${reviewer}"`, chooseFrom(reviewer, known));
  }
  const task = tasks.find((task) => reviewer === undefined || task.reviewer.id === reviewer);
  if (task) {
    forgetReceipt(context, task.receipt.packet_id);
    context.state.issued = [...context.state.issued.slice(-RECEIPTS_KEPT), task.receipt];
  }
  context.state.chosen_by = request.chosenBy;
  await saveContext(context);
  return { ...pending, task };
}

function forgetReceipt({ state }: ReviewContext, packetId: string): void {
  state.issued = state.issued.filter(({ packet_id }) => packet_id !== packetId);
}

export interface Submission {
  reply?: { packetId: string; text: string };
  /** Root-relative, where the reply was saved inside the worktree. */
  replyFile?: string;
  fixes: readonly string[];
  risks: readonly string[];
  packetCommand: string;
  /** Called before anything is recorded, and may refuse. */
  check?(context: ReviewContext): void;
}

/**
 * Records a reply, fixes and risks, and returns the context that they went into. When any of it is refused, only the
 * readable findings of an invalid reply are recorded.
 */
export async function submit(
  store: EvidenceStore,
  request: SubjectRequest,
  submission: Submission,
): Promise<ReviewContext> {
  const { reply, packetCommand } = submission;
  // A reply about other content must not even take a pass, so it is checked before anything is opened for writing.
  const checked = reply && await openContext(store, { ...request, readOnly: true });
  const receipt = checked && receiptFor(checked, reply.packetId, submission);
  const context = await openContext(store, request);
  submission.check?.(context);
  if (receipt) {
    if (context.live.id !== receipt.snapshot_id) {
      throw new Failure("stale", "The content changed just now, so nothing was recorded", packetCommand);
    }
    await enterSubmitted(context, receipt, reply.text);
  } else if (!context.state.loop) {
    throw new Failure("usage", "There is no change to record this for", "rereview status");
  }
  noteFixes(context, submission.fixes);
  noteRisks(context, submission.risks);
  await saveContext(context);
  return context;
}

async function enterSubmitted(context: ReviewContext, receipt: PacketReceipt, text: string): Promise<void> {
  const taken = await takeReply({
    role: "reviewer",
    async read(json) {
      const { rows, residualRisks } = parseReviewerReply(json);
      await enterReply(context, { receipt, rows, by: SELF });
      forgetReceipt(context, receipt.packet_id);
      await noteReply(context, residualRisks);
    },
    keep: (values) => keepFindings(context, { receipt, by: SELF }, values),
  }, text);
  if ("reply" in taken) return;
  if (taken.kept.findings.length > 0) await noteReply(context, []);
  throw refusalOf(taken);
}

/** Refuses a packet that is not about this content under these rules. */
function receiptFor(context: ReviewContext, packetId: string, { replyFile, packetCommand }: Submission): PacketReceipt {
  const { live, state, reviewerSet } = context;
  const snapshot = PACKET_ID.exec(packetId)?.[1];
  if (snapshot && !live.id.startsWith(`sha256:${snapshot}`)) {
    const isOwnFault = replyFile && live.paths.get(replyFile)?.untracked;
    throw new Failure(
      "stale",
      "The content has changed since this packet was made, so nothing was recorded",
      isOwnFault
        ? `${replyFile} is itself a new file; move it out of the repository, and submit it again`
        : packetCommand,
    );
  }
  const receipt = state.issued.find(({ packet_id }) => packet_id === packetId);
  if (!receipt) {
    throw new Failure(
      "usage",
      `No packet ${packetId} awaits a reply; it may have been answered already`,
      packetCommand,
    );
  }
  if (!reviewerSet.reviewers.some(({ id, basis }) => id === receipt.reviewer && basis === receipt.basis)) {
    const problem = "The spec, rules or config have changed since this packet was made, so nothing was recorded";
    throw new Failure("stale", problem, packetCommand);
  }
  if (!mayBeReviewed(context)) {
    throw new Failure("usage", "The rounds are used up", `${packetCommand} --max-rounds ${nextLimit(context)}`);
  }
  return receipt;
}
