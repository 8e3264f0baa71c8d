// Plans the packets that must be answered: each holds files that one reviewer has yet to read, and the findings that it
// has to answer for. A plan follows from the status alone, so nothing is ever invalidated, only planned again.

import { digestValue } from "../../digest.ts";
import type { ReviewerCoverage, UnreadFile } from "../../evidence/coverage.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { originOf } from "../../evidence/history.ts";
import { isFromReviewer } from "../../evidence/sources.ts";
import type { Status } from "../../evidence/status.ts";
import type { PacketReceipt } from "../../store/formats/review_state.ts";
import type { ReviewContext } from "../context.ts";
import type { Reviewer } from "../reviewers.ts";
import { type DiffChunk, emptyChunk, splitIntoChunks } from "./chunks.ts";
import { buildPacket, type Packet } from "./packet.ts";
import { reviewableDiffOf, slicerOf } from "./reviewable_diff.ts";
import { sectionsFor, withStoredStarts } from "./sections.ts";

/** A reply holds at most 500 findings, and needs room for new ones besides its answers. */
const QUESTIONS_PER_PACKET = 400;

export interface ReviewTask {
  reviewer: Reviewer;
  packet: Packet;
  receipt: PacketReceipt;
}

interface Draft {
  id: string;
  chunk: DiffChunk;
  /** The ids of all the packets of a file that needs several. */
  parts: string[];
  asked: FindingStatus[];
}

/** Highest risk first, with the reviewers in turn. `agentLimit` is the most diff that the agent can take at once. */
export async function planPackets(context: ReviewContext, agentLimit = Infinity): Promise<ReviewTask[]> {
  const status = await context.ledger.status();
  const limit = Math.min(context.observation.config.values.review.packet_bytes, agentLimit);
  const perReviewer = await Promise.all(context.reviewerSet.reviewers.map((reviewer) => {
    const coverage = status.coverage.find((coverage) => coverage.reviewer === reviewer.id);
    return coverage ? planFor(reviewer, coverage, { context, status, limit }) : [];
  }));
  const ranked = perReviewer.flatMap((tasks) => tasks.map((task, rank) => ({ task, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ task }) => task);
}

async function planFor(
  reviewer: Reviewer,
  coverage: ReviewerCoverage,
  { context, status, limit }: { context: ReviewContext; status: Status; limit: number },
): Promise<ReviewTask[]> {
  const diff = await reviewableDiffOf(context);
  const unread = await withStoredStarts(context, coverage.unread.filter(({ path }) => !diff.overLimit.has(path)));
  const drafts = (await draftsFor(context, reviewer, unread, limit)).filter(({ id }) =>
    !coverage.answeredParts.has(id)
  );
  const unplaced = shareOutFindings(findingsOf(reviewer, context, status), drafts);
  for (let from = 0; from < unplaced.length; from += QUESTIONS_PER_PACKET) {
    const asked = unplaced.slice(from, from + QUESTIONS_PER_PACKET);
    const id = await packetId(context, reviewer, asked.map(({ id }) => id));
    drafts.push({ id, chunk: emptyChunk(), parts: [], asked });
  }

  const unreadByPath = new Map(unread.map((file) => [file.path, file]));
  const others = drafts.length - 1;
  return await Promise.all(drafts.map(async ({ id, chunk, parts, asked }): Promise<ReviewTask> => {
    const read = chunk.paths.map((path) => ({ path, builds_on: unreadByPath.get(path)?.buildsOn ?? [] }));
    const isUpdate = read.length === 0 || read.some(({ builds_on }) => builds_on.length > 0);
    const packet = await buildPacket(context, {
      id,
      reviewer,
      chunk,
      asked,
      isUpdate,
      unread: unreadByPath,
      others,
      status,
      limit,
    });
    const receipt: PacketReceipt = {
      packet_id: id,
      snapshot_id: context.live.id,
      reviewer: reviewer.id,
      basis: reviewer.basis,
      read,
      unshown: diff.unshown.filter(({ path }) => chunk.paths.includes(path)),
      parts,
      asked: asked.map(({ id }) => id),
      told: packet.previous_findings.slice(asked.length).map(({ id }) => id),
    };
    return { reviewer, packet, receipt };
  }));
}

async function draftsFor(
  context: ReviewContext,
  reviewer: Reviewer,
  unread: readonly UnreadFile[],
  limit: number,
): Promise<Draft[]> {
  const slicer = slicerOf(context);
  const chunks = splitIntoChunks(await sectionsFor(context, unread), {
    limit,
    sliceOf: (path) => slicer.sliceOf(path),
  });
  const starts = new Map(unread.map(({ path, change }) => [path, change.from?.oid]));
  const drafts = await Promise.all(chunks.map(async (chunk): Promise<Draft> => {
    // The parts of one diff must not be taken for those of another that starts from a different version.
    const part = chunk.part && [chunk.part, chunk.paths.map((path) => starts.get(path))];
    return { id: await packetId(context, reviewer, chunk.paths, part), chunk, parts: [], asked: [] };
  }));
  for (const sameFile of Map.groupBy(drafts.filter(({ chunk }) => chunk.part), ({ chunk }) => chunk.paths).values()) {
    for (const draft of sameFile) draft.parts = sameFile.map(({ id }) => id);
  }
  return drafts;
}

async function packetId({ live }: ReviewContext, reviewer: Reviewer, about: string[], part?: unknown): Promise<string> {
  const snapshot = live.id.replace("sha256:", "").slice(0, 12);
  return `${snapshot}-${(await digestValue([reviewer.id, reviewer.basis, about, part])).slice(-8)}`;
}

/** The open findings that this reviewer answers for: its own, and for the first reviewer those that have no other. */
function findingsOf(
  reviewer: Reviewer,
  { reviewerSet: { reviewers } }: ReviewContext,
  status: Status,
): FindingStatus[] {
  const ids = new Set(reviewers.map(({ id }) => id));
  const answersFor = (source: string) => source === reviewer.id || (reviewer === reviewers[0] && !ids.has(source));
  return status.findings.filter((finding) => finding.open && isFromReviewer(finding) && answersFor(finding.source));
}

/**
 * A finding goes with the packet that shows its file, so that it is not raised twice. One that awaits an answer goes
 * with any packet. Returns those for which there is none.
 */
function shareOutFindings(findings: readonly FindingStatus[], drafts: readonly Draft[]): FindingStatus[] {
  const draftByPath = new Map<string | null, Draft>();
  for (const draft of drafts.toReversed()) for (const path of draft.chunk.paths) draftByPath.set(path, draft);
  const unplaced: FindingStatus[] = [];
  for (const finding of findings) {
    const cause = finding.tie && originOf(finding.tie).find(({ path }) => draftByPath.has(path));
    const withItsFile = draftByPath.get(finding.location.file) ?? draftByPath.get(cause?.path ?? null);
    const draft = withItsFile ?? (finding.awaitsAnswer ? drafts[0] : undefined);
    if (draft && draft.asked.length < QUESTIONS_PER_PACKET) draft.asked.push(finding);
    else if (finding.awaitsAnswer) unplaced.push(finding);
  }
  return unplaced;
}
