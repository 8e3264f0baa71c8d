// Fills in one packet: what a reviewer is shown besides the diff.

import type { UnreadFile } from "../../evidence/coverage.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { excerptsOf } from "../../evidence/finding_view.ts";
import { describeWaiver, waiversIn } from "../../evidence/gate_findings.ts";
import type { Status } from "../../evidence/status.ts";
import { selectGates } from "../../snapshot/gate_selection.ts";
import { someOf } from "../../wording.ts";
import { editedRules, type ReviewContext } from "../context.ts";
import type { Reviewer } from "../reviewers.ts";
import type { RuleDocument } from "../rule_documents.ts";
import { baseDiffFor } from "./base_diff.ts";
import { byteLength, type DiffChunk, mainPath } from "./chunks.ts";
import { type Intent, intentOf } from "./intent.ts";
import { type ReviewableDiff, reviewableDiffOf, slicerOf } from "./reviewable_diff.ts";

/** A vendored folder can have thousands. */
const GENERATED_FILES_NAMED = 100;

type Described = Pick<FindingStatus, "id" | "severity" | "location" | "problem" | "reason">;

export interface PreviousFinding extends Described {
  state: string;
  /** The lines as they are now. */
  code: string | null;
  dismissed_because?: string;
}

export interface Packet {
  packet_id: string;
  snapshot_id: string;
  reviewer: string;
  target: {
    kind: "change" | "artifact";
    /** What the diff starts from. */
    since: "base" | "last-review";
    diff: string;
    /** The change against the base, for the files concerned that `diff` shows only in part, or not at all. */
    base_diff: string;
    /** Changed files that no reviewer is shown. */
    generated: string[];
    files: { path: string; status: string; slice: string; risk: string }[];
    /** Reviewed before and unchanged, but in a slice that the diff invalidates. */
    also_invalidated: string[];
  };
  intent: Intent;
  requirements: RuleDocument[];
  context: string[];
  /** Those that the reviewer is asked about, and then the dismissed ones. */
  previous_findings: PreviousFinding[];
}

export interface PacketParts {
  id: string;
  reviewer: Reviewer;
  chunk: DiffChunk;
  asked: readonly FindingStatus[];
  /** The diff starts from an earlier reading. */
  isUpdate: boolean;
  /** All that this reviewer has yet to read, in this packet and in `others` more. */
  unread: ReadonlyMap<string, UnreadFile>;
  others: number;
  status: Status;
  /** The most diff that the packet may hold. */
  limit: number;
}

export async function buildPacket(context: ReviewContext, parts: PacketParts): Promise<Packet> {
  const { live, state } = context;
  const { reviewer, chunk, asked, status } = parts;
  const diff = await reviewableDiffOf(context);
  const slicer = slicerOf(context);
  const risks = new Map(slicer.slices.map(({ id, risk }) => [id, risk]));

  const touched = [...chunk.paths, ...asked.flatMap(({ location }) => location.file ?? [])];
  const invalidated = slicer.withDependants(touched.map((path) => slicer.sliceOf(path)));
  const alsoInvalidated = live.content.map(({ path }) => path).filter((path) =>
    !parts.unread.has(path) && reviewer.covers(path) && !diff.overLimit.has(path) &&
    !context.generated.paths.has(path) &&
    invalidated.has(slicer.sliceOf(path))
  );
  // A reviewer can read beyond the diff, so it also hears of dismissals in files that the change leaves alone.
  const inView = new Set([...chunk.paths, ...alsoInvalidated]);
  const dismissed = status.findings.filter(({ dismissed, intact, location: { file } }) => {
    if (!dismissed) return false;
    return file === null || !live.paths.has(file) ||
      (inView.has(file) && (intact || !context.ledger.policy.acceptance));
  });

  const shownWhole = new Set(chunk.paths.filter((path) => parts.unread.get(path)?.buildsOn.length === 0));
  const baseDiff = await baseDiffFor(context, {
    files: chunk.paths,
    findingFiles: asked.map(({ location }) => location.file),
    mayShow: (path) => reviewer.covers(path) && !shownWhole.has(path),
    maxBytes: parts.limit - byteLength(chunk.text),
  });
  const generated = [...context.generated.paths];
  const notes = contextNotes(context, parts, diff);
  if (baseDiff.leftOut.length > 0) {
    notes.push(`There is no room for the change against the base of ${someOf(baseDiff.leftOut, 30)}.`);
  }
  if (generated.length > GENERATED_FILES_NAMED) {
    notes.push(`${generated.length} generated files have changed, and the first ${GENERATED_FILES_NAMED} are named.`);
  }

  return {
    packet_id: parts.id,
    snapshot_id: live.id,
    reviewer: reviewer.id,
    target: {
      kind: state.target === null ? "change" : "artifact",
      since: parts.isUpdate ? "last-review" : "base",
      diff: chunk.text,
      base_diff: baseDiff.text,
      generated: generated.slice(0, GENERATED_FILES_NAMED),
      files: chunk.sections.map((section) => {
        const slice = slicer.sliceOf(mainPath(section));
        return { path: mainPath(section), status: section.status, slice, risk: risks.get(slice) ?? "medium" };
      }),
      also_invalidated: alsoInvalidated,
    },
    intent: await intentOf(context),
    requirements: reviewer.requirements,
    context: notes,
    previous_findings: await previousFindings(context, [...asked, ...dismissed]),
  };
}

export async function previousFindings(
  { ledger }: ReviewContext,
  findings: readonly (Described & Pick<FindingStatus, "state" | "dismissed">)[],
): Promise<PreviousFinding[]> {
  const excerpts = await excerptsOf(ledger, findings.filter(({ dismissed }) => !dismissed));
  return findings.map((finding) => {
    const { id, state, severity, location, problem, reason, dismissed } = finding;
    const described = { id, severity, location, problem, reason };
    if (dismissed) return { ...described, state: "dismissed", dismissed_because: dismissed.reason, code: null };
    return { ...described, state, code: excerpts.get(finding) ?? null };
  });
}

function contextNotes(
  context: ReviewContext,
  { reviewer, chunk, others, status }: PacketParts,
  diff: ReviewableDiff,
): string[] {
  const { live, state: { target }, observation: { config }, reviewerSet } = context;
  const gates = target === null ? selectGates(config.values.gates, live, false).planned.map(({ id }) => id) : [];
  const notes = [
    target === null
      ? `The change is measured from ${live.base.commit ?? "an empty repository"}.`
      : `The artifact is ${target}.`,
    gates.length > 0 ? `These gates also check it: ${someOf(gates, 30)}.` : "No gate checks it.",
    ...waiversIn(status.findings).map((waiver) => `${describeWaiver(waiver)}.`),
  ];
  if (!reviewerSet.spec) notes.push("No spec was given. Do not guess at one.");
  if (reviewer.requirements.length === 0) notes.push("The repository has no written rules.");
  const edited = editedRules(context);
  if (edited.length > 0) {
    notes.push(
      `This change edits its own rules or gate config: ${
        someOf(edited, 30)
      }. Report any edit there that weakens a check.`,
    );
  }
  if (others > 0) notes.push(`The rest is reviewed in ${others} other packet(s).`);
  if (chunk.part) notes.push(`This is part ${chunk.part.number} of ${chunk.part.of} of one file's diff.`);
  if (diff.overLimit.size > 0) {
    notes.push(`${diff.overLimit.size} changed file(s) are past the mode's limits, and go to no reviewer.`);
  }
  return notes;
}
