// The result of `verify --require`, as lines of text and as a page for a CI job's summary.

import type { ChangeVerification, ListedFinding } from "../../accept/merge/verify_change.ts";
import { describePlace } from "../../evidence/finding_view.ts";
import { markdownTable, markdownText } from "../../markdown.ts";
import { someOf } from "../../wording.ts";
import type { Line } from "../terminal.ts";
import { stateLine } from "./acceptance_state.ts";

/** The JSON has them all. */
const ROWS_SHOWN = 200;

const CARRIED_OVER =
  "the base has moved since the review, and the change's own files are as they were. The gates have to run again";

function factsOf(result: ChangeVerification): [label: string, text: string][] {
  const { require, base, reviewed_by, signed_by, generated, policy_edits, carried_over, lacking } = result;
  const facts = {
    Required: `${require}, by the policy of ${base.name} at ${base.commit.slice(0, 12)}`,
    "Reviewed by": reviewed_by.join(", "),
    "Signed by": signed_by && (signed_by.join(", ") || "nobody who is allowed"),
    "Generated, and not read": someOf(generated, 20),
    "Edits the policy": someOf(policy_edits, 20),
    "Carried over": carried_over && lacking.length === 0 && CARRIED_OVER,
  };
  return Object.entries(facts).flatMap(([label, text]) => text ? [[label, text]] : []);
}

function standingOf({ dismissed, blocking }: ListedFinding): string {
  if (dismissed !== null) return `dismissed: ${dismissed}`;
  return blocking ? "open, and blocks" : "open";
}

export function requirementLines(result: ChangeVerification): Line[] {
  const lines: Line[] = factsOf(result).map(([label, text]) => `${label}: ${text}`);
  for (const finding of result.findings) {
    const { id, severity } = finding;
    lines.push([["bold", id], `  ${severity}  `, ["cyan", describePlace(finding)], `  ${standingOf(finding)}`]);
  }
  for (const { path, reason } of result.lacking) lines.push([["cyan", path], `  ${reason}`]);
  return [...lines, stateLine(result.state, result.reason)];
}

/** For the pre-push hook, whose output stands among git's own. */
export function passLines({ state, reason, carried_over }: ChangeVerification): Line[] {
  return [...carried_over ? [`Carried over: ${CARRIED_OVER}`] : [], stateLine(state, reason)];
}

/** Also takes the result of plain `verify`, which has no more than these. */
export function verificationPage(
  result: ChangeVerification | Pick<ChangeVerification, "state" | "reason" | "next" | "warnings">,
): string {
  const blocks = [`## Review: ${result.state}`, `${markdownText(result.reason)}.`];
  const addTable = (title: string, headings: string[], rows: string[][]) => {
    if (rows.length > 0) blocks.push(`### ${title}`, markdownTable(headings, rows.slice(0, ROWS_SHOWN)));
    if (rows.length > ROWS_SHOWN) blocks.push(`And ${rows.length - ROWS_SHOWN} more.`);
  };
  const facts = "require" in result ? factsOf(result) : [];
  for (const warning of result.warnings) facts.push(["Warning", warning]);
  if (result.state !== "PASS") facts.push(["Next", result.next]);
  blocks.push(facts.map(([label, text]) => `- **${label}:** ${markdownText(text)}`).join("\n"));
  if ("require" in result) {
    addTable("Files that lack evidence", ["File", "Why"], result.lacking.map(({ path, reason }) => [path, reason]));
    addTable(
      "Findings",
      ["Id", "Severity", "Where", "State"],
      result.findings.map((finding) => [finding.id, finding.severity, describePlace(finding), standingOf(finding)]),
    );
  }
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
