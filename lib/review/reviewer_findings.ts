import { PathResolver } from "../gate/placement.ts";
import type { Finding } from "../store/formats/ledger.ts";
import type { PacketReceipt } from "../store/formats/review_state.ts";
import { Redactor } from "../store/redaction.ts";
import { someOf } from "../wording.ts";
import { COVERAGE_SOURCE, gateOf } from "../evidence/gate_findings.ts";
import { isOpen, isWorse, type Ledger, type NewFinding } from "../evidence/ledger.ts";
import { type Details, InvalidReply, type Reply, type Row } from "./packets/reply.ts";

const TEXT_LENGTH = 4000;

export function isFromReviewer(finding: Finding): boolean {
  return gateOf(finding) === undefined && finding.source !== COVERAGE_SOURCE;
}

/** When the content goes back to what a finding was reported on, the finding is back too, whatever a reviewer says. */
export function reopenReturned(ledger: Ledger): void {
  for (const finding of ledger.current()) {
    if (finding.state === "fixed" && finding.reported_on?.snapshot_id === ledger.view.live.id) ledger.reopen(finding);
  }
}

/** Enters one reviewer's reply in the ledger, and returns warnings. After an InvalidReply the ledger must not be saved. */
export function recordReply(
  ledger: Ledger,
  reply: Reply,
  { ticket, self }: { ticket: PacketReceipt; self: boolean },
): string[] {
  const { live } = ledger.view;
  const reportedOn = { snapshot_id: ticket.snapshot_id, basis: ticket.basis };
  const asked = new Set(ticket.finding_ids.flatMap((id) => ledger.find(id) ?? []));
  const answered = new Map<Finding, Row["state"]>();
  const warnings: string[] = [];
  const describe = describer(ledger, { source: ticket.reviewer, self_reviewed: self });

  const persist = (finding: Finding, details: Details | undefined) => {
    if (!finding.dismissed && finding.first_seen !== live.id) finding.state = "persists";
    finding.reported_on = reportedOn;
    if (!details || finding.dismissed) return;
    // Lowering a severity must not be a way to close a finding.
    if (isWorse(details.severity, finding.severity)) finding.severity = details.severity;
    ledger.moveTo(finding, describe(details).location, spanOf(details));
  };

  // Rows about earlier findings go first, so that what they close is not taken for the twin of a new one.
  const earlierOf = (row: Row) => row.id && row.state !== "new" ? ledger.find(row.id) : undefined;
  const duplicates: [Finding, Row][] = [];
  for (const row of reply.rows.toSorted((a, b) => +!earlierOf(a) - +!earlierOf(b))) {
    const state = row.state ?? "persists";
    let finding = earlierOf(row);
    if (finding && asked.has(finding)) {
      if ((answered.get(finding) ?? state) !== state) throw new InvalidReply(`it gives ${finding.id} two states`);
      answered.set(finding, state);
      const unchanged = finding.reported_on?.snapshot_id === live.id;
      if (state === "persists") persist(finding, row.details);
      else if (state === "duplicate") duplicates.push([finding, row]);
      else if (unchanged && finding.reported_on?.basis === ticket.basis) {
        warnings.push(`${finding.id} stays open: it is called fixed, but nothing has changed`);
      } else {
        Object.assign(finding, { state: "fixed" }, unchanged ? { reported_on: null } : {});
        const { file } = finding.location;
        if (file !== null && !ticket.paths.includes(file)) {
          warnings.push(`${finding.id} is called fixed, though ${file} itself has not changed`);
        }
      }
      continue;
    }
    if (state === "fixed" || !row.details) {
      // Only the reviewer that was asked about a finding may close it.
      if (!finding) throw new InvalidReply(`it names ${row.id ?? "no id"} as ${state}, which is no previous finding`);
      continue;
    }
    const now = describe(row.details);
    const known = ledger.current();
    const twin = known.find((other) => (other === finding && other.dismissed) || isTwin(other, now, false)) ??
      known.find((other) => isTwin(other, now, asked.has(other) && !answered.has(other)));
    if (twin && (twin.source === now.source || twin.dismissed || asked.has(twin))) {
      if (asked.has(twin)) answered.set(twin, "persists");
      persist(twin, row.details);
      continue;
    }
    if (twin && ledger.current().some((other) => other.duplicate_of === twin.id && other.source === now.source)) {
      continue;
    }
    finding = Object.assign(ledger.add(now, spanOf(row.details)), { reported_on: reportedOn, asked_on: live.id });
    if (twin || state === "duplicate") duplicates.push([finding, { duplicate_of: twin?.id ?? row.duplicate_of }]);
  }
  for (const [finding, { duplicate_of }] of duplicates) {
    markDuplicate(finding, duplicate_of ? ledger.find(duplicate_of) : undefined);
  }

  for (const finding of asked) finding.asked_on = live.id;
  const silent = [...asked].filter((finding) => isOpen(finding) && !answered.has(finding)).map(({ id }) => id);
  return silent.length
    ? [...warnings, `The reviewer said nothing of ${someOf(silent)}, and silence closes nothing`]
    : warnings;
}

function markDuplicate(finding: Finding, original: Finding | undefined): void {
  if (!original || original === finding) {
    throw new InvalidReply("a duplicate must name another previous finding in duplicate_of");
  }
  // It must not vanish behind a finding that is closed, or that only a gate would ever close.
  if (!isOpen(original) || !isFromReviewer(original)) return;
  if (isWorse(finding.severity, original.severity)) original.severity = finding.severity;
  Object.assign(finding, { state: "duplicate", duplicate_of: original.id });
}

/**
 * The same words about the same line. A reviewer that forgot an open finding's id may also have its line wrong, but one
 * sentence about two lines of the same content is two findings, and a dismissal covers only its own line.
 */
function isTwin(other: Finding, { location, problem }: NewFinding, awaited: boolean): boolean {
  const words = (text: string) => text.toLowerCase().replace(/[\s.,;:!]+/g, " ").trim();
  return (isOpen(other) || !!other.dismissed) && isFromReviewer(other) && other.location.file === location.file &&
    (other.location.line === location.line || (awaited && !other.dismissed)) && words(other.problem) === words(problem);
}

function spanOf({ location: { line, end_line } }: Details): number {
  return line && end_line ? end_line - line + 1 : 1;
}

function describer(
  ledger: Ledger,
  origin: Pick<NewFinding, "source" | "self_reviewed">,
): (details: Details) => NewFinding {
  const redactor = new Redactor(ledger.view.workspace.repository.programEnv);
  const paths = new PathResolver(ledger.files.root, [""], ledger.view.live);
  return ({ severity, location: { file, line }, problem, reason, suggestion }) => {
    const clean = (text: string) => redactor.text(text).slice(0, TEXT_LENGTH);
    // Models often copy a diff's a/ and b/.
    const path = file ? paths.resolve(file) ?? paths.resolve(file.replace(/^[ab]\//, "")) ?? clean(file) : null;
    return {
      ...origin,
      severity,
      location: { file: path, line: line || null },
      problem: clean(problem),
      reason: clean(reason),
      suggestion: suggestion ? clean(suggestion) : null,
    };
  };
}
