// Converts the everyday loops of one worktree: their findings, what was read, their rounds, and unapproved fixes.

import { exists } from "../../disk.ts";
import {
  type PacketReceipt,
  type ReviewState,
  type UnapprovedFix,
  UnapprovedFixesSchema,
} from "../../store/formats/review_state.ts";
import type { LedgerFindingV1, ReviewStateV1, StateFile } from "../../store/formats/version_1.ts";
import { readMirrored } from "../../store/mirrored_file.ts";
import { isFromReviewer } from "../sources.ts";
import { contentOf } from "./contents.ts";
import { type FactDrafts, isOpen, UNNAMED } from "./fact_drafts.ts";
import { LoopContents } from "./loop_contents.ts";
import { addLoopFindings } from "./loop_findings.ts";
import type { OldWorktree } from "./old_state.ts";
import { addReadings, mayNotHaveBeenShown } from "./readings.ts";

const SPEC_REVIEWER = "code-review:spec";
const UNAPPROVED_FIXES = "unapproved-fixes.json";
/** The new file is as damaged as the old one was, so that its reader takes the same care as after any other damage. */
const DAMAGED = "";

interface Conversion {
  worktree: OldWorktree;
  drafts: FactDrafts;
  contents: LoopContents;
  /** Closed findings that no fact ties to the content that they were reported on. */
  untied: readonly LedgerFindingV1[];
}

/** Adds the facts to `drafts`, and returns the files for the worktree's state folder. */
export async function convertLoops(worktree: OldWorktree, drafts: FactDrafts): Promise<{ files: StateFile[] }> {
  const contents = new LoopContents(worktree);
  const conversion = { worktree, drafts, contents, untied: await addLoopFindings(drafts, worktree.ledger, contents) };
  const files: StateFile[] = [];
  for (const [key, state] of worktree.states) {
    const name = `review-states/${key}.json`;
    let text = DAMAGED;
    if (state) text = `${JSON.stringify(await convertState(key, state, conversion))}\n`;
    else await noteLostSpec(key, conversion);
    if (!exists(`${worktree.path}/${name}`)) files.push({ name, text });
  }
  const unapproved = unapprovedFixesOf(worktree);
  if (unapproved !== undefined) files.push({ name: UNAPPROVED_FIXES, text: unapproved });
  return { files };
}

async function convertState(key: string, state: ReviewStateV1, conversion: Conversion): Promise<ReviewState> {
  const { coverage: _coverage, answered_parts: _parts, before_fix: _fix, ...unchanged } = state;
  const loop = state.target === null ? state.loop : `target-${key}`;
  const stillRead = await convertCoverage(key, state, conversion);
  const issued: PacketReceipt[] = [];
  for (const packet of state.issued) issued.push(await receiptOf(packet, { state, stillRead }, conversion));
  return { ...unchanged, schema: 2, loop, read_after: 0, issued };
}

/** Returns the paths that each reviewer keeps as read. */
async function convertCoverage(
  key: string,
  state: ReviewStateV1,
  conversion: Conversion,
): Promise<Map<string, Set<string>>> {
  const { worktree: { ledger }, drafts, contents } = conversion;
  const loop = contents.loops.get(key);
  // What an ended loop had read counted for nothing, so its findings may be gone.
  const hasEnded = state.target === null && loop?.id !== state.loop;
  const hasLostFindings = ledger.isDamaged || (ledger.next_number === 1 && state.last?.status === "findings");
  if (!loop?.latest || hasEnded || hasLostFindings) return new Map();

  const open = new Set<string>();
  for (const old of ledger.findings.filter(isOpen)) {
    // Two targets of a branch can hold the same file, and then share its findings.
    if (key.startsWith(await contents.stateKeyOf({ ...old, target: null }))) open.add(drafts.storedId(old.id));
  }
  return await addReadings(drafts, {
    coverage: state.coverage,
    loop: loop.id,
    latest: loop.latest,
    doubtedFiles: await filesOfLostFindings(key, state, conversion),
    wasOpen: ({ stored }) => open.has(stored.id),
    hasUnshownFindings: state.last?.status === "clean" && state.last.snapshot_id === loop.latest.id,
  });
}

/**
 * The files of findings that this loop may have raised, and that were then closed on another branch. The ledger keeps
 * nothing of their content, so each one casts doubt on the file that it names.
 */
async function filesOfLostFindings(
  key: string,
  state: ReviewStateV1,
  { worktree, contents, untied }: Conversion,
): Promise<Set<string>> {
  const lost = state.target === null ? droppedDuring(state.loop, worktree) : [];
  for (const old of untied) {
    const isOfSameKind = (old.target === null) === (state.target === null);
    if (isOfSameKind && await contents.stateKeyOf(old) !== key) lost.push(old);
  }
  const read = new Set(state.coverage.flatMap(({ content }) => content.map(({ path }) => path)));
  return new Set(lost.filter(isFromReviewer).flatMap(({ location: { file } }) => file && read.has(file) ? [file] : []));
}

/** The findings that have left the ledger, apart from those that are known to have been closed before the loop began. */
function droppedDuring(loop: string, { ledger, runs }: OldWorktree): Pick<LedgerFindingV1, "source" | "location">[] {
  const dropped = new Map<string, Pick<LedgerFindingV1, "source" | "location">>();
  for (const finding of ledger.closed ?? []) dropped.set(finding.id, finding);
  const start = runs.findIndex((run) => run.loop?.id === loop);
  for (const [position, { review }] of runs.entries()) {
    for (const finding of review?.findings ?? []) {
      if (position < start && finding.state === "fixed") dropped.delete(finding.id);
      else if (position >= start) dropped.set(finding.id, finding);
    }
  }
  for (const { id } of ledger.findings) dropped.delete(id);
  return [...dropped.values()];
}

async function receiptOf(
  packet: ReviewStateV1["issued"][number],
  { state, stillRead }: { state: ReviewStateV1; stillRead: ReadonlyMap<string, ReadonlySet<string>> },
  { worktree, drafts, contents }: Conversion,
): Promise<PacketReceipt> {
  const { packet_id, snapshot_id, reviewer, basis, parts } = packet;
  const earlier = state.coverage.find((coverage) => coverage.reviewer === reviewer);
  const readBefore = new Set(earlier?.content.map(({ path }) => path));
  const changes = contents.withId(snapshot_id)?.changes.filter(({ path }) => packet.paths.includes(path)) ?? [];
  const unshown = await mayNotHaveBeenShown(drafts, changes);
  const read: PacketReceipt["read"] = [];
  for (const path of packet.paths.filter((path) => !unshown.has(path))) {
    if (!readBefore.has(path)) read.push({ path, builds_on: [] });
    // The packet shows only the edits since the last reading, so its reply counts only where that reading does.
    else if (stillRead.get(reviewer)?.has(path)) read.push({ path, builds_on: earlier?.by ?? [] });
  }
  const asked = packet.finding_ids.map((id) => drafts.shownId(id));
  const told = worktree.ledger.findings.filter(({ dismissed }) => dismissed).map(({ id }) => drafts.shownId(id));
  return { packet_id, snapshot_id, reviewer, basis, read, unshown: [], parts, asked, told };
}

/** A review refuses to go on without a lost spec, if the evidence shows that the loop had one. */
async function noteLostSpec(key: string, { worktree, drafts, contents }: Conversion): Promise<void> {
  const loop = contents.loops.get(key)?.id;
  const calls = worktree.runs.flatMap((run) => run.loop?.id === loop ? run.review?.calls ?? [] : []);
  if (loop === undefined || !calls.some(({ subject }) => subject.includes(SPEC_REVIEWER))) return;
  const content = await contentOf({ base: null, target: null }, []);
  await drafts.addReply({ content, loop }, { reviewer: SPEC_REVIEWER, basis: UNNAMED, by: UNNAMED }, []);
}

/** The text of the worktree's list, or undefined when there is nothing to add to it. */
function unapprovedFixesOf({ path, states, loopKeys }: OldWorktree): string | undefined {
  const fixes: UnapprovedFix[] = [];
  for (const [key, state] of states) {
    if (!state) return DAMAGED;
    const [branch = null] = [...loopKeys].find(([, loopKey]) => key.startsWith(loopKey)) ?? [];
    if (state.before_fix) fixes.push({ branch, before: state.before_fix });
  }
  const stored = readMirrored(`${path}/${UNAPPROVED_FIXES}`, UnapprovedFixesSchema, "list of unapproved fixes");
  if (fixes.length === 0 || stored.found === "damage") return undefined;
  if (stored.found === "value") fixes.push(...stored.value.fixes);
  return `${JSON.stringify({ schema: 2, fixes })}\n`;
}
