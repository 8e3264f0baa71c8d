// An acceptance's terms and evidence as lines of text.

import { describeScope } from "../../accept/charter/scope.ts";
import { caveatsOf } from "../../accept/verdict/not_read.ts";
import { INDEPENDENCE } from "../../accept/verdict/page.ts";
import type { Terms, Verdict } from "../../store/formats/acceptance.ts";
import { describePlace } from "../../evidence/finding_view.ts";
import { someOf } from "../../wording.ts";
import type { Line } from "../terminal.ts";
import { STATE_COLOURS } from "./acceptance_state.ts";

/** The JSON and the page name them all. */
const FILES_NAMED = 50;

export function termsLines({ title, scope, baseline, profile }: Terms, revision: number): Line[] {
  return [
    [["bold", title], ["dim", `  revision ${revision}, profile ${profile.id}`]],
    `Scope: ${describeScope(scope)}, since ${baseline?.slice(0, 12) ?? "the empty repository"}`,
  ];
}

export function evidenceLines(
  verdict: Pick<Verdict, "criteria" | "findings" | "independence" | "not_read" | "judged_under" | "evaluator_diff_cut">,
): Line[] {
  const { criteria, findings, independence, not_read = [] } = verdict;
  const lines: Line[] = [];
  for (const { id, text, gates, result, evidence } of criteria) {
    const named = gates.length > 0 ? `  (gate: ${gates.join(", ")})` : "";
    lines.push([[STATE_COLOURS[result] ?? "yellow", result.padEnd(8)], `${id}  ${text}`, ["dim", named]]);
    if (evidence) lines.push([["dim", `        ${evidence}`]]);
  }
  for (const finding of findings) {
    const { id, status, severity, problem, because } = finding;
    const place = describePlace(finding);
    lines.push([
      ["bold", id],
      "  ",
      [STATE_COLOURS[status] ?? "dim", status],
      `  ${severity}  `,
      ["cyan", place],
      `  ${problem}`,
    ]);
    if (because) lines.push([["dim", `        ${because}`]]);
  }
  for (const [reason, files] of Map.groupBy(not_read, ({ reason }) => reason)) {
    lines.push([["yellow", "Not read"], `: ${someOf(files.map(({ path }) => path), FILES_NAMED)}. ${reason}`]);
  }
  lines.push(...caveatsOf(verdict));
  if (independence) lines.push(`Independence: ${INDEPENDENCE[independence]}`);
  return lines;
}
