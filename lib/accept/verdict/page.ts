// Writes a verdict as a Markdown page, for a pull request.

import { type Cell, markdownTable, markdownText } from "../../markdown.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { describePlace } from "../../evidence/finding_view.ts";
import { count } from "../../wording.ts";
import { contentId } from "./content.ts";
import { describeScope } from "../charter/scope.ts";

export const INDEPENDENCE: Readonly<Record<NonNullable<Verdict["independence"]>, string>> = {
  full: "full: each role was a fresh call",
  degraded: "degraded: an agent supplied roles from its own shell",
  "gates-only": "none needed: judged on the gates alone, and no reviewer read it",
};

export function verdictPage(verdict: Verdict): string {
  const { charter, covers, independence, criteria, gates, findings } = verdict;
  const facts = {
    Charter: `revision ${charter.revision}, ${charter.digest.slice(0, 19)}, profile ${charter.profile}`,
    Scope: describeScope(covers.scope),
    Content: `${contentId(covers).slice(0, 12)}: ${count(covers.changes.length, "file")} changed since ${
      covers.baseline?.slice(0, 12) ?? "the empty repository"
    }`,
    Independence: independence && INDEPENDENCE[independence],
    Round: `${verdict.round} of ${verdict.max_rounds}, at ${verdict.at}`,
    Next: verdict.verdict !== "PASS" && verdict.next,
  };
  const blocks = [
    `## ${verdict.verdict}: ${markdownText(charter.title)}`,
    `${markdownText(verdict.reason)}.`,
    Object.entries(facts).flatMap(([label, text]) => text ? `- **${label}:** ${markdownText(text)}` : []).join("\n"),
  ];
  const addTable = (title: string, headings: string[], rows: Cell[][]) => {
    if (rows.length > 0) blocks.push(`### ${title}`, markdownTable(headings, rows));
  };
  addTable(
    "Criteria",
    ["Id", "Criterion", "Result", "Evidence"],
    criteria.map(({ id, text, result, evidence }) => [id, text, result, evidence]),
  );
  addTable(
    "Gates",
    ["Gate", "Outcome", "Command"],
    gates.map(({ id, outcome, argv }) => [id, outcome, argv.join(" ").slice(0, 120)]),
  );
  addTable(
    "Findings",
    ["Id", "Severity", "Where", "Problem", "Disposition"],
    findings.map((finding) => {
      const { id, severity, problem, status, by, because } = finding;
      return [
        id,
        severity,
        describePlace(finding),
        problem,
        [status, by && `(${by})`, because].filter(Boolean).join(" "),
      ];
    }),
  );
  blocks.push("To check that this covers a commit, run `rereview verify REV`.");
  return `${blocks.join("\n\n")}\n`;
}
