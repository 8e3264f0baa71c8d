// Turns one reply into one fact: the files that were read, together with every finding that is not closed on them.

import type { ContentItem } from "../store/formats/content.ts";
import type { Fix, Mention, Reading } from "../store/formats/evidence.ts";
import type { Finding } from "../store/formats/finding.ts";
import type { PacketReceipt } from "../store/formats/review_state.ts";
import { EVALUATOR, SELF } from "./evidence.ts";
import { findingId } from "./finding_ids.ts";
import type { FindingStatus } from "./finding_status.ts";
import { describeFix } from "./fix.ts";
import { originOf } from "./history.ts";
import { type Answer, matchReply, type ReplyRow, type Report } from "./match_reply.ts";
import {
  type DraftTie,
  headerOf,
  isSamePlace,
  type Recording,
  settleTies,
  tieAgain,
  tieNewFinding,
} from "./new_fact.ts";
import { COVERAGE_SOURCE, gateOf, worseOf } from "./sources.ts";

/** A reading of a larger change does not list the rest of it, and a fix is then measured from the base. */
const OTHER_CHANGES_KEPT = 2000;

export interface ReplyToPacket {
  receipt: PacketReceipt;
  by: string;
  rows: readonly ReplyRow[];
  /** The ids that the evaluator calls resolved. */
  resolved?: readonly string[];
  incomplete?: true;
}

/** Throws InvalidReply. */
export function recordReading(recording: Recording, reply: ReplyToPacket): { reading: Reading; warnings: string[] } {
  const { status } = recording;
  const { receipt, rows, resolved = [] } = reply;
  const { answers, fresh } = matchReply(rows, { ...receipt, known: status.findings });
  // One that the evaluator raises again is not resolved, whatever else it says.
  for (const finding of status.findings.filter(({ id }) => resolved.includes(id))) {
    if (!answers.has(finding)) answers.set(finding, { state: "fixed" });
  }

  const draft = new ReadingDraft(recording, reply);
  // Duplicates go last, since this reply may close or move their originals.
  const isDuplicate = ([, { state }]: [FindingStatus, Answer]) => state === "duplicate";
  const inOrder = [...[...answers].filter((entry) => !isDuplicate(entry)), ...[...answers].filter(isDuplicate)];
  for (const [finding, answer] of inOrder) {
    if (answer.state === "fixed") draft.close(finding);
    else draft.confirm(finding, answer);
  }
  for (const { report, original } of fresh) draft.raise(report, original);
  draft.noteUnshownFiles();
  draft.carryTheRest();
  return { reading: draft.toReading(), warnings: draft.warnings };
}

type DraftMention = DraftTie & Omit<Mention, keyof DraftTie>;

class ReadingDraft {
  readonly warnings: string[] = [];
  readonly #raised: Finding[] = [];
  /** By stored id. */
  readonly #mentions = new Map<string, DraftMention>();
  readonly #closed = new Set<FindingStatus>();
  /** By the reading that the fix is measured from. */
  readonly #fixes = new Map<Reading | undefined, Fix>();
  /** The files that count as read. The evaluator has none. */
  readonly #shown: ReadonlySet<string>;

  constructor(private readonly recording: Recording, private readonly reply: ReplyToPacket) {
    this.#shown = new Set(reply.receipt.read.map(({ path }) => path));
  }

  close(finding: FindingStatus): void {
    const { policy } = this.recording;
    const { reviewer, basis } = this.reply.receipt;
    if (reviewer === EVALUATOR) {
      const isChangedInScope = this.#fixFor(finding).files.some(({ path }) => policy.acceptance?.inScope(path));
      if (isChangedInScope && !finding.isReportedHere) this.#addToFix(finding, this.#fixFor(finding));
      return;
    }
    // With nothing changed, only new instructions for the same kind of review are a reason to see it differently.
    const report = finding.lastReport;
    const hasNewRules = report?.basis !== basis && report?.acceptance === (policy.acceptance?.id ?? null);
    if (finding.isReportedHere && !hasNewRules) {
      this.warnings.push(`${finding.id} stays open: it is called fixed, but nothing has changed`);
      this.#mentions.set(finding.stored.id, this.#mentionOf(finding, "carried"));
      return;
    }
    const fix = this.#fixFor(finding);
    this.#addToFix(finding, fix);
    const { file } = finding.location;
    if (file !== null && !fix.files.some(({ path }) => path === file)) {
      this.warnings.push(`${finding.id} is called fixed, though ${file} itself has not changed`);
    }
  }

  #addToFix(finding: FindingStatus, fix: Fix): void {
    fix.closed.push({ id: finding.stored.id, location: finding.location, intact: finding.intact });
    this.#closed.add(finding);
  }

  #fixFor({ lastReport }: FindingStatus): Fix {
    let fix = this.#fixes.get(lastReport);
    if (!fix) {
      const { subject } = this.recording;
      const reportedOn = [...lastReport?.changes ?? [], ...lastReport?.other_changes ?? []];
      const filesWithFindings = new Set(lastReport?.mentions.map(({ place }) => place.location.file));
      const isUnchanged = lastReport?.snapshot_id === subject.id;
      fix = { closed: [], files: isUnchanged ? [] : describeFix(subject, reportedOn, filesWithFindings) };
      this.#fixes.set(lastReport, fix);
    }
    return fix;
  }

  confirm(finding: FindingStatus, { report, original }: Answer): void {
    const { subject } = this.recording;
    const moved = report && tieAgain(subject, finding, report);
    // A location that does not exist must not cut the finding loose from its lines.
    const isMoved = report !== undefined && moved?.place.anchor !== null;
    const severity = worseOf(finding.severity, report?.severity ?? finding.severity);
    this.#mentions.set(finding.stored.id, {
      ...(isMoved && moved ? moved : tieAgain(subject, finding)),
      id: finding.stored.id,
      answer: "reported",
      severity: worseOf(severity, this.#mentions.get(finding.stored.id)?.severity ?? severity),
      ...this.#linkToOriginal({ ...(isMoved ? report : finding), severity }, original),
    });
  }

  raise(report: Report, original?: FindingStatus, source = this.reply.receipt.reviewer): void {
    const { subject, evidence } = this.recording;
    const { location, span, ...said } = report;
    const isCoverage = source === COVERAGE_SOURCE;
    const finding: Finding = {
      ...said,
      id: findingId(evidence.lastFindingNumber + this.#raised.length + 1),
      source,
      rule: null,
      fails_gate: isCoverage ? true : null,
      self_reviewed: this.reply.by === SELF && !isCoverage,
      target: subject.target,
      first_seen: subject.id,
    };
    this.#raised.push(finding);
    const shown = isCoverage ? new Set([location.file ?? ""]) : this.#filesInView();
    this.#mentions.set(finding.id, {
      ...tieNewFinding(subject, location, span, shown),
      id: finding.id,
      answer: "reported",
      severity: finding.severity,
      ...this.#linkToOriginal(report, original),
    });
  }

  /** A packet with no files, such as the evaluator's, is about all of the change. */
  #filesInView(): ReadonlySet<string> {
    const { subject } = this.recording;
    const showsOnlyChanges = [...this.#shown].every((path) => subject.changeOf(path));
    return this.#shown.size > 0 && showsOnlyChanges ? this.#shown : new Set(subject.changes.map(({ path }) => path));
  }

  #linkToOriginal(
    duplicate: Pick<Report, "location" | "span" | "severity">,
    original: FindingStatus | undefined,
  ): Pick<Mention, "duplicate_of" | "same_place"> {
    if (!original || this.#closed.has(original)) return { duplicate_of: null, same_place: false };
    const location = this.#mentions.get(original.stored.id)?.place.location ?? original.location;
    const same_place = isSamePlace(duplicate, { location, span: original.span });
    if (same_place) {
      // It must not vanish behind a milder finding, and to repeat a finding is to say that it is still there.
      const mention = this.#mentions.get(original.stored.id) ?? this.#mentionOf(original, "reported");
      this.#mentions.set(original.stored.id, { ...mention, severity: worseOf(mention.severity, duplicate.severity) });
    }
    return { duplicate_of: original.stored.id, same_place };
  }

  /** A file that no reviewer can be shown blocks until it changes, or a person dismisses the finding. */
  noteUnshownFiles(): void {
    const unshown = new Map(this.reply.receipt.unshown.map(({ path, reason }) => [path, reason]));
    for (const finding of this.recording.status.findings) {
      const { file } = finding.location;
      if (finding.source !== COVERAGE_SOURCE || !finding.tie || file === null || !this.#shown.has(file)) continue;
      // If it is not among the unshown ones, it could be shown this time, as after a partial clone has fetched it.
      if (!unshown.delete(file) && finding.open) this.#addToFix(finding, this.#fixFor(finding));
    }
    for (const [path, reason] of unshown) {
      const report: Report = {
        severity: "medium",
        location: { file: path, line: null },
        span: 1,
        problem: `This was not reviewed: ${reason}`,
        reason: "Read it yourself and dismiss this finding, or take it out of the change",
        suggestion: null,
      };
      this.raise(report, undefined, COVERAGE_SOURCE);
    }
  }

  /** The reading must hold every finding that is on its files, so that it can never stand for them without one. */
  carryTheRest(): void {
    const asked = new Set(this.reply.receipt.asked);
    for (const finding of this.recording.status.findings) {
      if (gateOf(finding) !== undefined || this.#closed.has(finding) || this.#mentions.has(finding.stored.id)) continue;
      if (finding.state === "fixed") continue;
      const wasAsked = asked.has(finding.id) && finding.open;
      if (wasAsked || this.#isOnShownFile(finding)) {
        this.#mentions.set(finding.stored.id, this.#mentionOf(finding, wasAsked ? "silent" : "carried"));
      }
    }
  }

  #isOnShownFile({ tie, location }: FindingStatus): boolean {
    if (!tie) return false;
    return this.#shown.has(location.file ?? "") || originOf(tie).some(({ path }) => this.#shown.has(path));
  }

  #mentionOf(finding: FindingStatus, answer: Mention["answer"]): DraftMention {
    const { stored, severity } = finding;
    const tie = tieAgain(this.recording.subject, finding);
    return { ...tie, id: stored.id, answer, severity, duplicate_of: null, same_place: false };
  }

  toReading(): Reading {
    const { subject } = this.recording;
    const { receipt: { reviewer, basis, packet_id, parts, read }, by, incomplete } = this.reply;
    const { changes, ties: mentions } = settleTies(subject, [...this.#mentions.values()], [...this.#shown]);
    return {
      ...headerOf(this.recording, changes),
      kind: "reading",
      reviewer,
      basis,
      judged_under: this.recording.policy.reviewers.find((known) => known.basis === basis)?.judgedUnder,
      by,
      packet_id,
      parts,
      read,
      ...incomplete && { incomplete },
      other_changes: mentions.some(({ answer }) => answer === "reported") ? this.#changesBesides(changes) : null,
      raised: this.#raised,
      mentions,
      fixes: [...this.#fixes.values()].filter(({ closed }) => closed.length > 0),
    };
  }

  #changesBesides(listed: readonly ContentItem[]): ContentItem[] | null {
    const paths = new Set(listed.map(({ path }) => path));
    const others = this.recording.subject.changes.filter(({ path }) => !paths.has(path));
    return others.length <= OTHER_CHANGES_KEPT ? others : null;
  }
}
