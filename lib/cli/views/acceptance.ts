import { describeScope } from "../../accept/charter/scope.ts";
import { INDEPENDENCE } from "../../accept/verdict/page.ts";
import type { Terms, Verdict } from "../../store/formats/acceptance.ts";
import { describePlace } from "../../evidence/finding_view.ts";
import type { Colour, Line } from "../terminal.ts";

const COLOURS: Readonly<Record<string, Colour>> = {
  PASS: "green",
  met: "green",
  FAIL: "red",
  unmet: "red",
  confirmed: "red",
};

export function stateLine(state: string, reason: string): Line {
  return [[COLOURS[state] ?? "yellow", state], `: ${reason}`];
}

export function termsLines({ title, scope, baseline, profile }: Terms, revision: number): Line[] {
  return [
    [["bold", title], ["dim", `  revision ${revision}, profile ${profile.id}`]],
    `Scope: ${describeScope(scope)}, since ${baseline?.slice(0, 12) ?? "the empty repository"}`,
  ];
}

export function evidenceLines(
  { criteria, findings, independence }: Pick<Verdict, "criteria" | "findings" | "independence">,
): Line[] {
  return [
    ...criteria.flatMap(({ id, text, gates, result, evidence }): Line[] => [
      [[COLOURS[result] ?? "yellow", result.padEnd(8)], `${id}  ${text}`, [
        "dim",
        gates.length > 0 ? `  (gate: ${gates.join(", ")})` : "",
      ]],
      ...evidence ? [[["dim", `        ${evidence}`]] satisfies Line] : [],
    ]),
    ...findings.flatMap((finding): Line[] => [
      [["bold", finding.id], "  ", [COLOURS[finding.status] ?? "dim", finding.status], `  ${finding.severity}  `, [
        "cyan",
        describePlace(finding),
      ], `  ${finding.problem}`],
      ...finding.because ? [[["dim", `        ${finding.because}`]] satisfies Line] : [],
    ]),
    ...independence ? [`Independence: ${INDEPENDENCE[independence]}`] : [],
  ];
}
