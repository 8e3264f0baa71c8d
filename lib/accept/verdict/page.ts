// Writes a verdict as a Markdown page, for a pull request.

import { markdownTable, markdownText } from "../../markdown.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { describePlace } from "../../evidence/finding_view.ts";
import { count } from "../../wording.ts";
import { contentId } from "./content.ts";
import { withBareNames, withoutLocalPaths } from "./local_paths.ts";
import { caveatsOf } from "./not_read.ts";
import { describeScope } from "../charter/scope.ts";

export const INDEPENDENCE: Readonly<Record<NonNullable<Verdict["independence"]>, string>> = {
  full: "full: each role was a fresh call",
  degraded: "degraded: an agent supplied roles from its own shell",
  "gates-only": "none needed: judged on the gates alone, and no reviewer read it",
};

/** `root` is the worktree's. The page is for other people, so it holds no path of this machine. */
export function verdictPage(verdict: Verdict, root: string): string {
  const { charter, covers, independence, criteria, gates, findings, not_read = [] } = verdict;
  const shareable = (text: string) => withoutLocalPaths(text, root);
  const pageText = (text: string) => markdownText(shareable(text));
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
    `## ${verdict.verdict}: ${pageText(charter.title)}`,
    `${pageText(verdict.reason)}.`,
    ...caveatsOf(verdict).map((caveat) => `${markdownText(caveat)}.`),
    Object.entries(facts).flatMap(([label, text]) => text ? `- **${label}:** ${pageText(text)}` : []).join("\n"),
  ];
  const addTable = (title: string, headings: string[], rows: string[][]) => {
    if (rows.length > 0) blocks.push(`### ${title}`, markdownTable(headings, rows.map((row) => row.map(shareable))));
  };
  addTable(
    "Criteria",
    ["Id", "Criterion", "Result", "Evidence"],
    criteria.map(({ id, text, result, evidence }) => [id, text, result, evidence]),
  );
  addTable(
    "Gates",
    ["Gate", "Outcome", "Command"],
    gates.map(({ id, outcome, argv }) => [id, outcome, argv.map(shareable).join(" ").slice(0, 120)]),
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
        [status, by && `(${withBareNames(by)})`, because].filter(Boolean).join(" "),
      ];
    }),
  );
  addTable("Not read", ["File", "Why"], not_read.map(({ path, reason }) => [path, reason]));
  blocks.push("To check that this covers a commit, run `rereview verify REV`.");
  return `${blocks.join("\n\n")}\n`;
}
