// Writes findings as SARIF, as annotations for CI, and as Markdown.

import { type Annotation, generalAnnotation, sarifLog, sarifResult } from "../gate/ci_formats.ts";
import { codeBlock, markdownText } from "../markdown.ts";
import { describePlace, type FindingView } from "./finding_view.ts";

const LEVELS = { critical: "error", high: "error", medium: "warning", low: "info" } as const;
const BASELINE_STATES = { new: "new", persists: "unchanged", fixed: "absent", duplicate: "absent" } as const;

export interface ExportContext {
  version: string;
  snapshotId: string;
  warnings: readonly string[];
  fallbackFile: string;
}

export function findingsAsSarif(findings: readonly FindingView[], context: ExportContext): unknown {
  const results = findings.map((finding) => {
    const { id, severity, dismissed, state } = finding;
    const annotation = annotationOf(finding);
    return {
      ...sarifResult(annotation.title, { ...annotation, severity: LEVELS[severity] }, context.fallbackFile),
      baselineState: BASELINE_STATES[state],
      suppressions: dismissed ? [{ kind: "external", status: "accepted", justification: dismissed.reason }] : undefined,
      properties: { id, severity },
    };
  });
  const notifications = context.warnings.map((text) => ({ level: "warning", message: { text } }));
  return sarifLog({
    ...context,
    results,
    invocation: { executionSuccessful: true, toolExecutionNotifications: notifications },
  });
}

/** An annotation has no field for a state, so its text says when the finding is no longer open. */
export function findingsAsAnnotations(findings: readonly FindingView[], warnings: readonly string[]): Annotation[] {
  const annotations = findings.map((finding) => {
    const annotation = annotationOf(finding);
    return finding.open ? annotation : { ...annotation, message: `(${stateOf(finding)}) ${annotation.message}` };
  });
  return [...annotations, ...warnings.map((warning) => generalAnnotation("warning", warning))];
}

function annotationOf(finding: FindingView): Annotation {
  const { id, source, rule, location, problem, reason, open, blocking } = finding;
  let level: Annotation["level"] = "notice";
  if (open) level = blocking ? "error" : "warning";
  return {
    ...location,
    column: null,
    unplaced: finding.location_missing || undefined,
    level,
    title: rule ? `${source}/${rule}` : source,
    message: `${id}: ${problem}\n${reason}`,
  };
}

function stateOf({ dismissed, state }: FindingView): string {
  return dismissed ? "dismissed" : state;
}

export function findingsAsMarkdown(findings: readonly FindingView[], warnings: readonly string[]): string {
  const blocks = ["# Findings", ...warnings.map((warning) => `> ${markdownText(warning)}`)];
  if (findings.length === 0) blocks.push("None.");
  return `${[...blocks, ...findings.map(sectionFor)].join("\n\n")}\n`;
}

function sectionFor(finding: FindingView): string {
  const blocks = [`## ${markdownTitle(finding)}`, markdownFacts(finding)];
  if (finding.code) blocks.push(codeBlock(finding.code));
  return blocks.join("\n\n");
}

export function markdownTitle(finding: FindingView): string {
  const place = describePlace(finding) + (finding.location_missing ? " (does not exist)" : "");
  return `${finding.id}: ${finding.severity}, ${stateOf(finding)}${place && `, ${markdownText(place)}`}`;
}

export function markdownFacts({ problem, reason, suggestion, source, self_reviewed, dismissed }: FindingView): string {
  const facts = {
    Problem: problem,
    Reason: reason,
    Suggestion: suggestion,
    Source: source + (self_reviewed ? " (self-reviewed)" : ""),
    Dismissed: dismissed?.reason,
  };
  return Object.entries(facts).flatMap(([label, text]) => text ? `- **${label}:** ${markdownText(text)}` : []).join(
    "\n",
  );
}
