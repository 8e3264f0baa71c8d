import type { Finding } from "../store/formats/ledger.ts";
import { Redactor } from "../store/redaction.ts";
import { isOpen, isWorse, type Ledger } from "./ledger.ts";

const SHOWN_KEYS = [
  ...["id", "source", "state", "severity", "location", "problem", "reason", "suggestion", "rule"] as const,
  ...["duplicate_of", "self_reviewed", "target"] as const,
];
type Shown = Pick<Finding, typeof SHOWN_KEYS[number]>;

/** A finding as commands show it. */
export interface FindingView extends Shown {
  open: boolean;
  blocking: boolean;
  dismissed: { reason: string; at: string } | null;
  /** It names a file or a line that is not there. */
  location_missing: boolean;
  /** Its lines as they are now, with secrets redacted. */
  code: string | null;
}

/** Open ones first, and of those the worst first. */
export function viewFindings(findings: readonly Finding[], ledger: Ledger): FindingView[] {
  const redactor = new Redactor(ledger.view.workspace.repository.programEnv);
  const views = findings.map((finding): FindingView => {
    const { location, rule, dismissed } = finding;
    // The secrets gate knows shapes that redaction could miss.
    const code = (isOpen(finding) || dismissed) && rule !== "secret" ? ledger.files.excerpt(location) : null;
    return {
      ...Object.fromEntries(SHOWN_KEYS.map((key) => [key, finding[key]])) as Shown,
      open: isOpen(finding),
      blocking: ledger.blocks(finding),
      dismissed: dismissed && { reason: dismissed.reason, at: dismissed.at },
      location_missing: isOpen(finding) && ledger.isMissing(finding),
      code: code && redactor.text(code),
    };
  });
  return views.sort((a, b) => +b.open - +a.open || +isWorse(b.severity, a.severity) - +isWorse(a.severity, b.severity));
}

export function describePlace({ location: { file, line } }: Pick<Finding, "location">): string {
  return file === null ? "" : line === null ? file : `${file}:${line}`;
}
