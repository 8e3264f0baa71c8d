import { type Cell, markdownTable, markdownText } from "../markdown.ts";
import type { Tally } from "../store/formats/tracked_record.ts";
import { count, someOf } from "../wording.ts";
import { describeSpending, headline, type Report, reworkBySource } from "./report.ts";
import { describePeriod } from "./rules/effect.ts";
import type { Group } from "./totals.ts";

const RECORDS_LISTED = 20;

export function signed({ added, removed }: Tally): string {
  return `+${added} -${removed}`;
}

export function markdownReport(report: Report): string {
  const { scope, rows, totals, themes, warnings } = report;
  const section = (title: string, headings: string[], table: Cell[][], note?: string) =>
    table.length > 0 ? [`## ${title}`, ...note ? [note] : [], markdownTable(headings, table)] : [];
  const groups = (some: readonly Group[]) =>
    some.map(({ name, records, changes, lines, files }) => [name, records, changes, lines, files.join(", ")]);
  const columns = ["Commits", "Changes", "Lines", "Mostly in"];
  const body = [
    headline(totals),
    ...section(
      "How much was reworked",
      ["Lines", "Added", "Removed"],
      reworkBySource(totals).map(([name, { added, removed }]) => [name, added, removed]),
    ),
    ...section("What recurs (model-labelled)", ["Category", ...columns], groups(totals.categories)),
    ...section(
      "Not the agent's defects (model-labelled)",
      ["Category", ...columns],
      groups(totals.not_defects),
      "The lines above include these. New scope is more work that was asked for, and no rework.",
    ),
    ...section("What would have avoided it (model-labelled)", ["Remedy", ...columns], groups(totals.avoidable_by)),
    ...themes.length > 0 ? ["## Themes (model-labelled)"] : [],
    ...themes.map(({ title, remedy, records, lines }) =>
      `- **${markdownText(title)}** (${count(records.length, "commit")}, with ${
        count(lines, "line")
      } of rework in all: ${someOf(records, 3)}). ${markdownText(remedy)}`
    ),
    ...section(
      "Where",
      ["File", "Commits", "Lines added or removed"],
      totals.hot_files.map(({ file, records, lines }) => [file, records, lines]),
    ),
    ...section(
      "Rules",
      ["Rule", "Says", "Before", "After", "Recurs"],
      report.rules.map((
        { id, text, before, after, claim },
      ) => [id, text, describePeriod(before), describePeriod(after), claim]),
    ),
    ...section(
      rows.length > RECORDS_LISTED ? `The latest ${RECORDS_LISTED} records` : "Records",
      ["Record", "Subject", "First version", "Review", "Follow-up"],
      rows.slice(-RECORDS_LISTED).reverse().map((
        row,
      ) => [
        row.id,
        row.subject,
        signed(row.lines.agent),
        row.pass_through ? "passed through" : signed(row.lines.review),
        signed(row.follow_up),
      ]),
    ),
    "## Cost",
    describeSpending(report) +
    (totals.pending > 0 ? ` ${count(totals.pending, "record awaits", "records await")} analysis.` : ""),
  ];
  return `${
    [
      "# What review changed",
      markdownText(scope),
      ...warnings.map((warning) => `> ${markdownText(warning)}`),
      ...rows.length > 0 ? body : ["There are no records."],
    ].join("\n\n")
  }\n`;
}
