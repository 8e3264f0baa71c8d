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

/** A page for a pull request. */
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
  const table = (title: string, headings: string[], rows: Cell[][]) =>
    rows.length > 0 ? [`### ${title}`, markdownTable(headings, rows)] : [];
  return `${
    [
      `## ${verdict.verdict}: ${markdownText(charter.title)}`,
      `${markdownText(verdict.reason)}.`,
      Object.entries(facts).flatMap(([label, text]) => text ? `- **${label}:** ${markdownText(text)}` : []).join("\n"),
      ...table(
        "Criteria",
        ["Id", "Criterion", "Result", "Evidence"],
        criteria.map(({ id, text, result, evidence }) => [id, text, result, evidence]),
      ),
      ...table(
        "Gates",
        ["Gate", "Outcome", "Command"],
        gates.map(({ id, outcome, argv }) => [id, outcome, argv.join(" ").slice(0, 120)]),
      ),
      ...table(
        "Findings",
        ["Id", "Severity", "Where", "Problem", "Disposition"],
        findings.map((finding) => [
          finding.id,
          finding.severity,
          describePlace(finding),
          finding.problem,
          [finding.status, finding.by && `(${finding.by})`, finding.because].filter(Boolean).join(" "),
        ]),
      ),
      "To check that this covers a commit, run `rereview verify REV`.",
    ].join("\n\n")
  }\n`;
}
