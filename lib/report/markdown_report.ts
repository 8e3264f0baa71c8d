// A report as Markdown, which is also what `report` prints by default.

import { type Cell, markdownTable, markdownText } from "../markdown.ts";
import { formatTally } from "../track/lines/tallies.ts";
import { count, someOf } from "../wording.ts";
import { describeSpending, headline, type Report, reworkBySource } from "./report.ts";
import type { Row } from "./rows.ts";
import { describePeriod, type RuleEffect } from "./rules/effect.ts";
import type { Theme } from "./themes.ts";
import type { ProblemGroup, Totals } from "./totals.ts";

const RECORDS_LISTED = 20;

export function markdownReport(report: Report): string {
  const { scope, rows, totals, themes, rules, warnings } = report;
  const paragraphs = ["# What review changed", markdownText(scope)];
  for (const warning of warnings) paragraphs.push(`> ${markdownText(warning)}`);
  if (rows.length === 0) paragraphs.push("There are no records.");
  else {
    paragraphs.push(
      headline(totals),
      ...reworkSections(totals),
      ...themesSection(themes),
      ...filesSection(totals),
      ...rulesSection(rules),
      ...recordsSection(rows),
      ...costSection(report),
    );
  }
  return `${paragraphs.join("\n\n")}\n`;
}

/** A section is a list of paragraphs. One with an empty table is left out. */
function tableSection(title: string, headings: string[], table: Cell[][], note?: string): string[] {
  if (table.length === 0) return [];
  const paragraphs = [`## ${title}`];
  if (note) paragraphs.push(note);
  paragraphs.push(markdownTable(headings, table));
  return paragraphs;
}

function reworkSections(totals: Totals): string[] {
  const columns = ["Commits", "Changes", "Lines", "Mostly in"];
  const cells = (groups: readonly ProblemGroup[]) =>
    groups.map(({ name, records, changes, lines, files }) => [name, records, changes, lines, files.join(", ")]);
  const sources = reworkBySource(totals).map(([name, { added, removed }]) => [name, added, removed]);
  return [
    ...tableSection("How much was reworked", ["Lines", "Added", "Removed"], sources),
    ...tableSection("What recurs (model-labelled)", ["Category", ...columns], cells(totals.categories)),
    ...tableSection(
      "Not the agent's defects (model-labelled)",
      ["Category", ...columns],
      cells(totals.not_defects),
      "The lines above include these. New scope is more work that was asked for, and no rework.",
    ),
    ...tableSection("What would have avoided it (model-labelled)", ["Remedy", ...columns], cells(totals.avoidable_by)),
  ];
}

function themesSection(themes: readonly Theme[]): string[] {
  if (themes.length === 0) return [];
  const items = themes.map(({ title, remedy, records, lines }) => {
    const extent = `${count(records.length, "commit")}, with ${count(lines, "line")} of rework in all`;
    return `- **${markdownText(title)}** (${extent}: ${someOf(records, 3)}). ${markdownText(remedy)}`;
  });
  return ["## Themes (model-labelled)", ...items];
}

function filesSection({ hot_files }: Totals): string[] {
  const table = hot_files.map(({ file, records, lines }) => [file, records, lines]);
  return tableSection("Where", ["File", "Commits", "Lines added or removed"], table);
}

function rulesSection(rules: readonly RuleEffect[]): string[] {
  const table = rules.map((rule) => [
    rule.id,
    rule.text,
    describePeriod(rule.before),
    describePeriod(rule.after),
    rule.claim,
  ]);
  return tableSection("Rules", ["Rule", "Says", "Before", "After", "Recurs"], table);
}

function recordsSection(rows: readonly Row[]): string[] {
  const title = rows.length > RECORDS_LISTED ? `The latest ${RECORDS_LISTED} records` : "Records";
  const table = rows.slice(-RECORDS_LISTED).reverse().map((row) => [
    row.id,
    row.subject,
    formatTally(row.lines.agent),
    row.pass_through ? "passed through" : formatTally(row.lines.review),
    formatTally(row.follow_up),
  ]);
  return tableSection(title, ["Record", "Subject", "First version", "Review", "Follow-up"], table);
}

function costSection(report: Report): string[] {
  const { pending } = report.totals;
  let text = describeSpending(report);
  if (pending > 0) text += ` ${count(pending, "record awaits", "records await")} analysis.`;
  return ["## Cost", text];
}
