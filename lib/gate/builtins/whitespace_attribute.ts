// Honours git's `whitespace` attribute, as the content under review sets it.

import { readContentAttributes } from "../../git/attributes.ts";
import type { GateContext } from "../context.ts";
import type { LineProblem } from "./added_lines.ts";

/** For each of our rules, the values of the attribute that switch it off. */
const SWITCHED_OFF_BY: Readonly<Record<string, string[]>> = {
  "trailing-whitespace": ["-trailing-space", "-blank-at-eol"],
  "space-before-tab": ["-space-before-tab"],
  "blank-line-at-end": ["-trailing-space", "-blank-at-eof"],
};

export async function withoutExemptWhitespace(
  problems: readonly LineProblem[],
  { live, workspace }: GateContext,
): Promise<LineProblem[]> {
  // A target has no base and may be one file, so the attributes around it come from HEAD.
  const base = live.base.source === "target" ? live.head : live.base.commit;
  const attributes = await readContentAttributes(workspace.objects, { base, changes: live.content }, {
    paths: [...new Set(problems.map(({ file }) => file))],
    names: ["whitespace"],
  });
  return problems.filter(({ file, rule }) => {
    const [value = "unspecified"] = attributes.get(file) ?? [];
    return !isExempt(value, rule);
  });
}

function isExempt(value: string, rule: string): boolean {
  return value === "unset" || value.split(",").some((setting) => SWITCHED_OFF_BY[rule]?.includes(setting));
}
