// The findings as acceptance sees them. The engine's ledger says what reviewers report; only rulings here close anything.

import { exists } from "../../disk.ts";
import type { AcceptanceFinding, Disposition } from "../../store/formats/acceptance.ts";
import type { FindingSeverity } from "../../store/formats/ledger.ts";
import { COVERAGE_SOURCE, gateOf } from "../../evidence/gate_findings.ts";
import { isOpen, isWorse, type Ledger } from "../../evidence/ledger.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { inScope } from "../charter/scope.ts";

export class InvalidRuling extends Error {}

export function findEntry({ state }: AcceptanceStore, id: string): AcceptanceFinding | undefined {
  const numberOf = (text: string) => Number(/^(?:F-?)?(\d+)$/i.exec(text.trim())?.[1]);
  return state.findings.find((entry) => numberOf(entry.id) === numberOf(id));
}

/** The finding that answers for `entry`: itself, or the one that it repeats. */
function canonical(acceptance: AcceptanceStore, entry: AcceptanceFinding): AcceptanceFinding {
  return entry.status === "duplicate" ? canonical(acceptance, findEntry(acceptance, entry.duplicate_of!)!) : entry;
}

export function blocks({ status, severity, source }: AcceptanceFinding, blockAt: FindingSeverity): boolean {
  return status === "confirmed" && (source === COVERAGE_SOURCE || !isWorse(blockAt, severity));
}

export function dispose(
  acceptance: AcceptanceStore,
  entry: AcceptanceFinding,
  { disposition, reason, duplicate_of, by }: {
    disposition: Disposition;
    reason: string;
    duplicate_of?: string | null;
    by: string;
  },
): void {
  let original: AcceptanceFinding | undefined;
  if (disposition === "duplicate") {
    const named = [duplicate_of ?? "", ...reason.match(/F-\d+/gi) ?? []].map((id) => findEntry(acceptance, id)).find((
      other,
    ) => other && other !== entry);
    original = named && canonical(acceptance, named);
    if (!original || original === entry) {
      throw new InvalidRuling(`${entry.id} is called a duplicate, but of no other finding`);
    }
    // It must not vanish behind a milder finding, or one that was resolved before it was raised.
    if (isWorse(entry.severity, original.severity)) original.severity = entry.severity;
    if (original.status === "resolved") original.status = "confirmed";
    original.reported_on = [...new Set([...original.reported_on, ...entry.reported_on])];
  }
  const isOutside = disposition === "confirmed" && by !== "person" && !isRepairable(acceptance, entry);
  Object.assign(entry, {
    status: isOutside ? "out-of-scope" : disposition,
    because: isOutside ? `${entry.location.file} is outside the charter's scope` : acceptance.redact(reason),
    by: isOutside ? "code" : by,
    duplicate_of: original?.id ?? null,
  });
  acceptance.note(entry.status, `${entry.id}, by ${entry.by}: ${entry.because}`);
}

/** A file that does not exist may be a reviewer's slip, and that must not take the finding out of scope. */
export function isRepairable(
  { terms, workspace }: AcceptanceStore,
  { location: { file } }: Pick<AcceptanceFinding, "location">,
): boolean {
  return file === null || inScope(terms.scope, file) || !exists(`${workspace.repository.root}/${file}`);
}

/** Takes in what the reviewers have reported on `content`, and tells the ledger what has been ruled. */
export function reconcile(acceptance: AcceptanceStore, ledger: Ledger, content: string): void {
  const { findings } = acceptance.state;
  const reported = ledger.current().filter((finding) => gateOf(finding) === undefined);
  for (
    const { id, source, severity, location, problem, reason } of reported.filter((finding) =>
      isOpen(finding) && !findEntry(acceptance, finding.id)
    )
  ) {
    // No owner can vouch for a file that nobody could read.
    const ruling = source === COVERAGE_SOURCE
      ? { status: "confirmed", by: "code" } as const
      : { status: "pending", by: null } as const;
    findings.push({
      id,
      source,
      severity,
      location,
      problem,
      reason,
      ...ruling,
      because: null,
      duplicate_of: null,
      reported_on: [content],
    });
  }
  const repeats = Map.groupBy(reported, ({ duplicate_of }) => duplicate_of);
  for (const entry of findings) {
    const finding = ledger.find(entry.id);
    if (!finding) continue;
    entry.location = finding.location;
    if (isWorse(finding.severity, entry.severity)) entry.severity = finding.severity;
    const isReportedNow = entry.source === COVERAGE_SOURCE
      ? isOpen(finding)
      : [finding, ...repeats.get(entry.id) ?? []].some(({ reported_on }) =>
        reported_on?.snapshot_id === ledger.view.live.id
      );
    if (isReportedNow && !entry.reported_on.includes(content)) entry.reported_on.push(content);
    // The content has gone back to what it was reported on.
    if (entry.status === "resolved" && entry.reported_on.includes(content)) {
      entry.status = "confirmed";
      ledger.reopen(finding);
    }
    if (entry.status === "resolved") finding.state = "fixed";
    else if (entry.status === "confirmed" || entry.status === "pending") {
      if (finding.dismissed) ledger.reopen(finding);
    } else if (isOpen(finding)) ledger.dismiss(finding, `${entry.status}: ${entry.because}`);
  }
}
