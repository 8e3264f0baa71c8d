// Findings as commands print them, and as agents are shown them: with the code that they point at.

import type { Subject } from "../snapshot/subject.ts";
import type { Location } from "../store/formats/finding.ts";
import { Redactor } from "../store/redaction.ts";
import type { DispositionStatus, FindingStatus } from "./finding_status.ts";
import type { Ledger } from "./ledger.ts";
import { isWorse } from "./sources.ts";

const EXCERPT_RADIUS = 3;
const EXCERPT_WIDTH = 200;

export interface FindingView extends
  Pick<
    FindingStatus,
    | "id"
    | "source"
    | "state"
    | "severity"
    | "location"
    | "problem"
    | "reason"
    | "suggestion"
    | "rule"
    | "duplicate_of"
    | "self_reviewed"
    | "target"
    | "open"
    | "blocking"
    | "dismissed"
  > {
  /** It names a file or a line that is not there. */
  location_missing: boolean;
  /** Its lines as they are now, with secrets redacted. */
  code: string | null;
  /** How it stands in the branch's acceptance. Only `findings` adds it. */
  disposition?: DispositionStatus["status"];
}

/** Open ones first, and of those the worst first. */
export async function viewFindings(ledger: Ledger, findings: readonly FindingStatus[]): Promise<FindingView[]> {
  const redactor = new Redactor(ledger.store.workspace.repository.programEnv);
  // The secrets gate knows shapes that redaction could miss.
  const showsCode = ({ open, dismissed, rule }: FindingStatus) => (open || dismissed) && rule !== "secret";
  const excerpts = await excerptsOf(ledger, findings.filter(showsCode));
  const views = findings.map((finding): FindingView => {
    const { id, source, state, severity, location, problem, reason, suggestion, rule, duplicate_of } = finding;
    const { self_reviewed, target, open, blocking, dismissed } = finding;
    const code = excerpts.get(finding);
    return {
      id,
      source,
      state,
      severity,
      location,
      problem,
      reason,
      suggestion,
      rule,
      duplicate_of,
      self_reviewed,
      target,
      open,
      blocking,
      dismissed,
      location_missing: open && finding.missing,
      code: code ? redactor.text(code) : null,
    };
  });
  return views.sort(byUrgency);
}

export function byUrgency(a: FindingView, b: FindingView): number {
  if (a.open !== b.open) return a.open ? -1 : 1;
  if (a.severity === b.severity) return 0;
  return isWorse(a.severity, b.severity) ? -1 : 1;
}

/** The numbered lines around each finding, not redacted. Null where there are none to show. */
export function excerptsOf<F extends { location: Location }>(
  { subject }: Pick<Ledger, "subject">,
  findings: readonly F[],
): Promise<Map<F, string | null>> {
  return subject.evaluate((subject) =>
    new Map(findings.map((finding) => [finding, excerptAt(subject, finding.location)]))
  );
}

function excerptAt(subject: Subject, { file, line }: Location): string | null {
  if (file === null || line === null) return null;
  const version = subject.versionAt(file);
  const lines = version && subject.lines(version);
  if (!lines || line > lines.length) return null;
  const first = Math.max(1, line - EXCERPT_RADIUS);
  const width = String(line + EXCERPT_RADIUS).length;
  return lines.slice(first - 1, line + EXCERPT_RADIUS).map((text, offset) => {
    const number = first + offset;
    return `${number === line ? ">" : " "} ${String(number).padStart(width)} | ${text.slice(0, EXCERPT_WIDTH)}`;
  }).join("\n");
}

export function describePlace({ location: { file, line } }: { location: Location }): string {
  if (file === null) return "";
  return line === null ? file : `${file}:${line}`;
}
