// A report as Markdown, which is also what `report` prints by default.

import { type Cell, codeBlock, markdownTable, markdownText } from "../markdown.ts";
import { printable } from "../printable.ts";
import { type CorrectionCounts, STAGES } from "../store/formats/corrected_lines.ts";
import { count, someOf } from "../wording.ts";
import {
  describeBasis,
  describeExample,
  describeOutcome,
  describeRecurrence,
  describeRule,
  describeSpending,
  filesToShow,
  headline,
  NO_EXAMPLE,
  nothingRecurs,
  otherThemes,
  percent,
  type Report,
  STAGE_NAMES,
  TITLE,
  WRITERS_NOTE,
} from "./report.ts";
import type { Row } from "./rows.ts";
import { describePeriod, type RuleEffect } from "./rules/effect.ts";
import type { Example } from "./rules/examples.ts";
import { correctedShare } from "./shares.ts";
import type { Theme } from "./themes.ts";
import type { ProblemGroup, Totals } from "./totals.ts";

const RECORDS_LISTED = 10;
const WRITERS_LISTED = 20;

export function markdownReport(report: Report): string {
  const { scope, empty, rows, totals, rules, warnings } = report;
  const paragraphs = [`# ${TITLE}`, markdownText(scope)];
  for (const warning of warnings) paragraphs.push(`> ${markdownText(warning)}`);
  if (empty) paragraphs.push(empty);
  else {
    paragraphs.push(
      `**${headline(report)}** ${describeBasis(report)}`,
      ...whatToDoSection(report),
      ...shareSections(report),
      ...categorySections(totals),
      ...themesSection(otherThemes(report)),
      ...filesSection(report),
      ...rulesSection(rules),
      ...recordsSection(rows),
      ...costSection(report),
    );
  }
  return `${paragraphs.join("\n\n")}\n`;
}

function whatToDoSection(report: Report): string[] {
  const { recurring, latest_corrections: latest, totals } = report;
  if (recurring.length === 0) {
    const title = latest.length > 0 ? "The latest corrections" : "What to do";
    return [`## ${title}`, nothingRecurs(report), ...latest.flatMap(exampleParagraphs)];
  }
  const entries = recurring.flatMap((item, at) => [
    `### ${at + 1}. ${markdownText(item.title)} (${item.count} times)`,
    markdownText(describeRecurrence(item, { showsRepo: totals.repositories > 1 })),
    ...item.example ? exampleParagraphs(item.example) : [NO_EXAMPLE],
    // A report's patterns are derived from names and brackets, so none holds a backtick.
    markdownText(describeRule(item)) + (item.pattern ? ` \`${item.pattern}\`` : ""),
    `    ${printable(item.command)}`,
  ]);
  return ["## What to do", ...entries];
}

function exampleParagraphs(example: Example): string[] {
  const { before, after, asked } = example;
  const lines = [...before.map((text) => `- ${text}`), ...after.map((text) => `+ ${text}`)];
  const caption = `In ${describeExample(example)}${asked && `, asked for with "${asked}"`}:`;
  return [markdownText(caption), codeBlock(lines.map(printable).join("\n"))];
}

function shareSections({ corrections, over_time: { unit, periods }, by_writer }: Report): string[] {
  if (corrections.written === 0) return [];
  const columns = ["Written", "Corrected", "Share"];
  const cells = (counts: CorrectionCounts): Cell[] => {
    const share = correctedShare(counts);
    return [counts.written, counts.corrected, share === null ? "unknown" : percent(share)];
  };
  const worked = periods.filter(({ corrections }) => corrections.written + corrections.unknown > 0);
  const overTime = worked.map(({ start, corrections }) => [start, ...cells(corrections)]);
  const stages = STAGES.map((
    stage,
  ) => [STAGE_NAMES[stage], corrections[stage], percent(corrections[stage] / corrections.written)]);
  const writers = by_writer.slice(0, WRITERS_LISTED).map((
    { agent, model, corrections },
  ) => [agent ?? "unknown", model ?? "unknown", ...cells(corrections)]);
  return [
    ...tableSection(`Corrected in each ${unit}`, ["From", ...columns], overTime.length > 1 ? overTime : []),
    ...tableSection("By stage", ["Stage", "Corrected", "Share"], stages),
    ...tableSection(
      "By agent and model",
      ["Agent", "Model", ...columns],
      writers,
      writers.length > 1 ? `${WRITERS_NOTE}.` : undefined,
    ),
  ];
}

/** A section is a list of paragraphs. One with an empty table is left out. */
function tableSection(title: string, headings: string[], table: Cell[][], note?: string): string[] {
  if (table.length === 0) return [];
  const paragraphs = [`## ${title}`];
  if (note) paragraphs.push(note);
  paragraphs.push(markdownTable(headings, table));
  return paragraphs;
}

function categorySections(totals: Totals): string[] {
  const columns = ["Records", "Changes", "Lines", "Mostly in"];
  const cells = (groups: readonly ProblemGroup[]) =>
    groups.map(({ name, records, changes, lines, files }) => [name, records, changes, lines, files.join(", ")]);
  return [
    ...tableSection("By category (model-labelled)", ["Category", ...columns], cells(totals.categories)),
    ...tableSection(
      "Not the agent's defects (model-labelled)",
      ["Category", ...columns],
      cells(totals.not_defects),
      "New scope is more work that was asked for, and churn undid what review had asked for.",
    ),
    ...tableSection("What would have avoided it (model-labelled)", ["Remedy", ...columns], cells(totals.avoidable_by)),
  ];
}

function themesSection(themes: readonly Theme[]): string[] {
  if (themes.length === 0) return [];
  const items = themes.map(({ title, remedy, records, lines }) => {
    const extent = `${count(records.length, "record")}, with ${count(lines, "line")} of rework in all`;
    return `- **${markdownText(title)}** (${extent}: ${someOf(records, 3)}). ${markdownText(remedy)}`;
  });
  return ["## Themes (model-labelled)", ...items];
}

function filesSection(report: Report): string[] {
  const { files, counted } = filesToShow(report);
  const table = files.map(({ file, records, lines }) => [file, records, lines]);
  return tableSection("Where", ["File", "Records", `Lines ${counted}`], table);
}

function rulesSection(rules: readonly RuleEffect[]): string[] {
  const table = rules.map((rule) => [
    rule.id,
    rule.text,
    ...[rule.before, rule.after].map((period) => rule.claim === "cannot be measured" ? "" : describePeriod(period)),
    rule.claim,
  ]);
  return tableSection("Rules", ["Rule", "Says", "Before", "After", "Recurs"], table);
}

function recordsSection(rows: readonly Row[]): string[] {
  const title = rows.length > RECORDS_LISTED ? `The latest ${RECORDS_LISTED} records` : "Records";
  const table = rows.slice(-RECORDS_LISTED).reverse().map((row) => [
    row.id,
    row.subject,
    describeOutcome(row),
  ]);
  return tableSection(title, ["Record", "Subject", "Outcome"], table);
}

function costSection(report: Report): string[] {
  const { pending } = report.totals;
  let text = describeSpending(report);
  if (pending > 0) text += ` ${count(pending, "record awaits", "records await")} analysis.`;
  return ["## Cost", text];
}
