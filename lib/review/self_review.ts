// An agent that reviews in its own shell takes a packet, and submits its reply.

import { Failure } from "../failure.ts";
import { gateStatuses } from "../gate/gate_status.ts";
import { Redactor } from "../store/redaction.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";
import { acceptReply, addRisks } from "./packets/ask_reviewers.ts";
import { dropOutdatedCoverage, SELF } from "./coverage.ts";
import { ReviewContext, type SubjectRequest } from "./context.ts";
import { gatherMaterial } from "./packets/reviewable_diff.ts";
import { planPackets, type ReviewTask } from "./packets/plan.ts";
import { refuseInvalid } from "./packets/reply.ts";
import { currentRound, extend, isSpent, maxRounds } from "./rounds.ts";
import { allStates } from "./state.ts";

export interface PendingRequest extends SubjectRequest {
  accepts(agent: string): boolean;
  maxRounds?: number;
  useCache: boolean;
}

export interface Pending {
  desk: ReviewContext;
  assignments: ReviewTask[];
  /** The round budget forbids them. */
  overBudget: boolean;
}

/** The packets that await an answer. */
export async function pendingPackets(workspace: Workspace, request: PendingRequest): Promise<Pending> {
  const desk = await ReviewContext.open(workspace, request);
  if (request.maxRounds) extend(desk, request.maxRounds);
  dropOutdatedCoverage(desk, request.useCache ? request.accepts : () => false);
  const { assignments } = desk.live.content.length
    ? await planPackets(desk, await gatherMaterial(desk), desk.readLedger())
    : { assignments: [] };
  const failed = request.target === null
    ? (await gateStatuses(desk.observation)).filter(({ outcome }) => outcome === "failed" || outcome === "errored")
    : [];
  if (failed.length) {
    desk.warnings.push(
      `A review of this content may be wasted, since these gates did not pass on it: ${
        someOf(failed.map(({ id }) => id))
      }`,
    );
  }
  return { desk, assignments, overBudget: assignments.length > 0 && isSpent(desk) && !currentRound(desk) };
}

/** Remembers what a reply to the packet will vouch for. */
export async function issue(desk: ReviewContext, { ticket }: ReviewTask): Promise<void> {
  const others = desk.state.issued.filter(({ packet_id }) => packet_id !== ticket.packet_id);
  desk.state.issued = [...others.slice(-50), ticket];
  await desk.save();
}

/** The target that a packet was about; null for the change. */
export function targetOfPacket(workspace: Workspace, packetId: string): string | null {
  return allStates(workspace.loops).find(({ issued }) => issued.some(({ packet_id }) => packet_id === packetId))
    ?.target ?? null;
}

export interface Submission {
  reply?: { packetId: string; json: unknown };
  /** Root-relative, where the reply was saved inside the worktree. */
  replyFile?: string;
  fixes: readonly string[];
  risks: readonly string[];
  packetCommand: string;
}

/** Records a reply, fixes and risks; or, when any of it is refused, nothing. Returns the desk that they were entered at. */
export async function submit(
  workspace: Workspace,
  request: SubjectRequest,
  { reply, replyFile, fixes, risks, packetCommand }: Submission,
): Promise<ReviewContext> {
  let desk = await ReviewContext.open(workspace, { ...request, readOnly: reply !== undefined });
  if (reply) {
    const { packetId, json } = reply;
    const ticket = desk.state.issued.find(({ packet_id }) => packet_id === packetId);
    const isOfOtherContent = /^[0-9a-f]{12}-[0-9a-f]{8}$/.test(packetId) &&
      !desk.live.id.startsWith(`sha256:${packetId.slice(0, 12)}`);
    if (isOfOtherContent) {
      const ownFault = replyFile && desk.live.paths.get(replyFile)?.untracked;
      throw new Failure(
        "stale",
        "The content has changed since this packet was made, so nothing was recorded",
        ownFault
          ? `${replyFile} is itself a new file; move it out of the repository, and submit it again`
          : packetCommand,
      );
    }
    if (!ticket) {
      throw new Failure(
        "usage",
        `No packet ${packetId} awaits a reply; it may have been answered already`,
        packetCommand,
      );
    }
    if (!desk.panel.reviewers.some(({ id, basis }) => id === ticket.reviewer && basis === ticket.basis)) {
      throw new Failure(
        "stale",
        "The spec, rules or config have changed since this packet was made, so nothing was recorded",
        packetCommand,
      );
    }
    if (isSpent(desk) && !currentRound(desk)) {
      throw new Failure("usage", "The round budget is spent", `${packetCommand} --max-rounds ${maxRounds(desk) + 1}`);
    }
    const checked = desk.live.id;
    desk = await ReviewContext.open(workspace, request);
    if (desk.live.id !== checked) {
      throw new Failure("stale", "The content changed just now, so nothing was recorded", packetCommand);
    }
    dropOutdatedCoverage(desk, () => true);
    await acceptReply(desk, json, { ticket, by: SELF }).catch(refuseInvalid);
  } else if (!desk.state.loop) throw new Failure("usage", "There is no change to record this for", "rereview status");
  const redactor = new Redactor(workspace.repository.programEnv);
  desk.state.fixes.push(
    ...fixes.map((summary) => ({
      at: new Date().toISOString(),
      summary: redactor.text(summary),
      findings: [],
      files: [],
    })),
  );
  addRisks(desk, risks);
  await desk.save();
  return desk;
}
