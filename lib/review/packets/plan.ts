import { digestValue } from "../../digest.ts";
import { type Change, sameVersion } from "../../git/version.ts";
import type { Finding } from "../../store/formats/ledger.ts";
import type { PacketReceipt } from "../../store/formats/review_state.ts";
import { selectGates } from "../../snapshot/gate_selection.ts";
import { someOf } from "../../wording.ts";
import { readBy, unreadBy } from "../coverage.ts";
import type { ReviewContext } from "../context.ts";
import { describeWaiver, waivers } from "../../evidence/gate_findings.ts";
import { isOpen, type Ledger } from "../../evidence/ledger.ts";
import { byRisk, patchesFor, type ReviewableDiff } from "./reviewable_diff.ts";
import { type DiffChunk, type DiffSection, splitIntoChunks } from "./chunks.ts";
import { isFromReviewer } from "../reviewer_findings.ts";
import type { Document, Reviewer } from "../reviewers.ts";

export interface PreviousFinding extends Pick<Finding, "id" | "severity" | "location" | "problem" | "reason"> {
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
    files: { path: string; status: string; slice: string; risk: string }[];
    /** Reviewed before and unchanged, but in a slice that the diff invalidates. */
    also_invalidated: string[];
  };
  requirements: Document[];
  context: string[];
  previous_findings: PreviousFinding[];
}

export interface ReviewTask {
  reviewer: Reviewer;
  packet: Packet;
  ticket: PacketReceipt;
}

export interface Plan {
  /** Highest risk first. */
  assignments: ReviewTask[];
  /** The paths that some reviewer has yet to read. */
  unread: Set<string>;
}

/** The packets that must be answered before the subject counts as reviewed. */
export async function planPackets(desk: ReviewContext, material: ReviewableDiff, ledger: Ledger): Promise<Plan> {
  const perReviewer = await Promise.all(
    desk.panel.reviewers.map((reviewer) => planFor(reviewer, { desk, material, ledger })),
  );
  const ranked = perReviewer.flatMap((assignments) => assignments.map((assignment, rank) => ({ assignment, rank })));
  const assignments = ranked.sort((a, b) => a.rank - b.rank).map(({ assignment }) => assignment);
  return { assignments, unread: new Set(assignments.flatMap(({ ticket }) => ticket.paths)) };
}

interface Sources {
  desk: ReviewContext;
  material: ReviewableDiff;
  ledger: Ledger;
}

async function planFor(reviewer: Reviewer, sources: Sources): Promise<ReviewTask[]> {
  const { desk, material, ledger } = sources;
  const { live, state, panel, slicer } = desk;
  const unread = await unreadBy(desk, reviewer, material);
  const sections = await sectionsFor(reviewer, unread, sources);
  const isMine = ({ source }: Finding) =>
    source === reviewer.id || (reviewer === panel.reviewers[0] && !panel.reviewers.some(({ id }) => id === source));
  const open = ledger.current().filter((finding) => isFromReviewer(finding) && isOpen(finding) && isMine(finding));
  // A finding is asked about once for each version of the content, and again when everything is being reread.
  const due = open.filter(({ asked_on }) => asked_on !== live.id || !readBy(desk, reviewer));

  const idOf = async ({ paths }: DiffChunk, part?: number) =>
    `${live.id.slice(7, 19)}-${(await digestValue([reviewer.id, reviewer.basis, paths, part])).slice(-8)}`;
  const bundles = splitIntoChunks(sections, {
    limit: desk.config.values.review.packet_bytes,
    sliceOf: (path) => slicer.sliceOf(path),
  });
  const identified = await Promise.all(
    bundles.map(async (bundle) => ({ bundle, id: await idOf(bundle, bundle.part?.number) })),
  );
  const pending = identified.filter(({ id }) => !state.answered_parts.includes(id));
  if (pending.length === 0 && due.length > 0) {
    const bundle: DiffChunk = { paths: [], sections: [], text: "" };
    pending.push({ bundle, id: await idOf(bundle) });
  }

  const homeOf = ({ location }: Finding) =>
    pending.find(({ bundle }) => bundle.paths.includes(location.file!)) ?? pending[0];
  const shown = new Set(unread.paths);
  const risks = new Map(slicer.slices.map(({ id, risk }) => [id, risk]));
  return pending.map((entry): ReviewTask => {
    const { bundle, id } = entry;
    const asked = due.filter((finding) => homeOf(finding) === entry);
    const slices = slicer.withDependants(
      [...bundle.paths, ...asked.flatMap(({ location }) => location.file ?? [])].map((path) => slicer.sliceOf(path)),
    );
    const alsoInvalidated = live.content.map(({ path }) => path)
      .filter((path) =>
        !shown.has(path) && reviewer.covers(path) && !material.overLimit.has(path) && slices.has(slicer.sliceOf(path))
      );
    const relevant = new Set([...bundle.paths, ...alsoInvalidated]);
    // A reviewer can read beyond the diff, so it also hears of dismissals in files that the change leaves alone.
    const dismissed = ledger.current().filter(({ dismissed, location: { file } }) =>
      dismissed && (relevant.has(file!) || !live.paths.has(file!))
    );
    const packet: Packet = {
      packet_id: id,
      snapshot_id: live.id,
      reviewer: reviewer.id,
      target: {
        kind: state.target === null ? "change" : "artifact",
        since: readBy(desk, reviewer) && (bundle.sections.length === 0 || bundle.sections.some(({ sinceReview }) =>
            sinceReview
          ))
          ? "last-review"
          : "base",
        diff: bundle.text,
        files: bundle.sections.map(({ paths: [path = ""], status }) => {
          return { path, status, slice: slicer.sliceOf(path), risk: risks.get(slicer.sliceOf(path)) ?? "medium" };
        }),
        also_invalidated: alsoInvalidated,
      },
      requirements: reviewer.requirements,
      context: contextFor(bundle, { ...sources, reviewer, others: pending.length - 1 }),
      previous_findings: [...asked, ...dismissed].map((finding) => previousFinding(finding, ledger)),
    };
    const parts = bundle.part
      ? identified.filter((other) => other.bundle.part && other.bundle.paths === bundle.paths).map((other) => other.id)
      : [];
    const ticket = {
      packet_id: id,
      snapshot_id: live.id,
      reviewer: reviewer.id,
      basis: reviewer.basis,
      paths: bundle.paths,
      parts,
      finding_ids: asked.map(({ id }) => id),
    };
    return { reviewer, packet, ticket };
  });
}

export function previousFinding(
  finding: Pick<Finding, "id" | "state" | "severity" | "location" | "problem" | "reason" | "dismissed">,
  ledger: Ledger,
): PreviousFinding {
  const { id, state, severity, location, problem, reason, dismissed } = finding;
  const standing = dismissed
    ? { state: "dismissed", dismissed_because: dismissed.reason, code: null }
    : { state, code: ledger.files.excerpt(location) };
  return { id, severity, location, problem, reason, ...standing };
}

/** A section for each unread path: what changed since this reviewer last read it, or else since the base. */
async function sectionsFor(
  reviewer: Reviewer,
  unread: { paths: string[]; changes: Change[] },
  { desk, material }: Sources,
): Promise<DiffSection[]> {
  const read = new Map(readBy(desk, reviewer)?.content.map((item) => [item.path, item]));
  const items = new Map(desk.live.content.map((item) => [item.path, item]));
  const edits = new Map(unread.changes.map((change) => [change.path, change]));
  // Where a rebase changed the file's base, a diff from the reviewed version would mix in other people's work.
  const isUpdate = (path: string) =>
    read.has(path) && (!items.has(path) || sameVersion(read.get(path)!.from, items.get(path)!.from));
  const changes = unread.paths.flatMap((path) => (isUpdate(path) ? edits.get(path) : items.get(path)) ?? []);
  const staged = unread.paths.flatMap((path): Change[] => {
    const item = items.get(path);
    return item?.staged === undefined ? [] : [{ path, from: item.to, to: item.staged }];
  });
  const isEverything = read.size === 0 && changes.length === desk.live.content.length;
  const [main, inIndex] = await Promise.all([
    isEverything ? material : patchesFor(desk, changes),
    patchesFor(desk, staged),
  ]);

  const sections = main.patches.map(({ paths, status, text }): DiffSection => ({
    paths,
    status,
    text,
    sinceReview: read.size > 0,
  }));
  const byPath = new Map(sections.flatMap((section) => section.paths.map((path) => [path, section])));
  for (const path of unread.paths.filter((path) => !byPath.has(path))) {
    const why = material.unshown.find((left) => left.path === path)?.reason ??
      (items.get(path)?.to ? "its content on disk has no new difference" : "it is deleted");
    const section = {
      paths: [path],
      status: "-",
      text: `# ${JSON.stringify(path)} is not shown: ${why}\n`,
      sinceReview: read.size > 0,
    };
    sections.push(section);
    byPath.set(path, section);
  }
  for (const { paths, text } of inIndex.patches) {
    byPath.get(paths[0]!)!.text +=
      `# The staged version differs from the file on disk, and a commit without "git add" would take it. From disk to staged:\n${text}`;
  }
  return byRisk(desk, sections);
}

function contextFor(
  bundle: DiffChunk,
  { desk, material, ledger, reviewer, others }: Sources & { reviewer: Reviewer; others: number },
): string[] {
  const { panel, editedRules, live, state } = desk;
  const gates = state.target === null
    ? selectGates(desk.config.values.gates, live, false).planned.map(({ id }) => id)
    : [];
  return [
    state.target === null
      ? `The change is measured from ${live.base.commit ?? "an empty repository"}.`
      : `The artifact is ${state.target}.`,
    gates.length ? `These gates also check it: ${someOf(gates, 30)}.` : "No gate checks it.",
    ...waivers(ledger).map((finding) => `${describeWaiver(finding)}.`),
    ...panel.spec ? [] : ["No spec was given. Do not guess at one."],
    ...reviewer.requirements.length ? [] : ["The repository has no written rules."],
    ...editedRules.length
      ? [
        `This change edits its own rules or gate config: ${
          someOf(editedRules, 30)
        }. Report any edit there that weakens a check.`,
      ]
      : [],
    ...others > 0 ? [`The rest is reviewed in ${others} other packet(s).`] : [],
    ...bundle.part ? [`This is part ${bundle.part.number} of ${bundle.part.of} of one file's diff.`] : [],
    ...material.overLimit.size
      ? [`${material.overLimit.size} changed file(s) are past the mode's limits, and go to no reviewer.`]
      : [],
  ];
}
