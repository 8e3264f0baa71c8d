// Writes findings as SARIF and as Markdown.

import { sarifLog, sarifResult } from "../gate/ci_formats.ts";
import { codeBlock, markdownText } from "../markdown.ts";
import { describePlace, type FindingView } from "./finding_view.ts";

const LEVELS = { critical: "error", high: "error", medium: "warning", low: "info" } as const;
const BASELINE_STATES = { new: "new", persists: "unchanged", fixed: "absent", duplicate: "absent" } as const;

export function findingsAsSarif(
  findings: readonly FindingView[],
  about: { version: string; snapshotId: string; warnings: readonly string[] },
): unknown {
  const results = findings.map((finding) => {
    const { id, source, rule, severity, location, problem, reason, dismissed, state } = finding;
    const diagnostic = {
      ...location,
      column: null,
      severity: LEVELS[severity],
      message: `${id}: ${problem}\n${reason}`,
      unplaced: finding.location_missing || undefined,
    };
    return {
      ...sarifResult(rule ? `${source}/${rule}` : source, diagnostic),
      baselineState: BASELINE_STATES[state],
      suppressions: dismissed ? [{ kind: "external", status: "accepted", justification: dismissed.reason }] : undefined,
      properties: { id, severity },
    };
  });
  const notifications = about.warnings.map((text) => ({ level: "warning", message: { text } }));
  return sarifLog({
    ...about,
    results,
    invocation: { executionSuccessful: true, toolExecutionNotifications: notifications },
  });
}

export function findingsAsMarkdown(findings: readonly FindingView[], warnings: readonly string[]): string {
  const blocks = ["# Findings", ...warnings.map((warning) => `> ${markdownText(warning)}`)];
  if (findings.length === 0) blocks.push("None.");
  return `${[...blocks, ...findings.map(sectionFor)].join("\n\n")}\n`;
}

function sectionFor(finding: FindingView): string {
  const { id, severity, state, source, problem, reason, suggestion, dismissed, code } = finding;
  const place = describePlace(finding) + (finding.location_missing ? " (does not exist)" : "");
  const facts = {
    Problem: problem,
    Reason: reason,
    Suggestion: suggestion,
    Source: source + (finding.self_reviewed ? " (self-reviewed)" : ""),
    Dismissed: dismissed?.reason,
  };
  const blocks = [
    `## ${id}: ${severity}, ${dismissed ? "dismissed" : state}${place && `, ${markdownText(place)}`}`,
    Object.entries(facts).flatMap(([label, text]) => text ? `- **${label}:** ${markdownText(text)}` : []).join("\n"),
  ];
  if (code) blocks.push(codeBlock(code));
  return blocks.join("\n\n");
}
