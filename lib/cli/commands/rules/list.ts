// `rereview rules list`: each adopted rule, and how often its problem came up before and after.

import { loadConfig } from "../../../config/load.ts";
import { RULE_GATE_PREFIX } from "../../../config/schema.ts";
import { describePeriod, effectOf, type RuleEffect } from "../../../report/rules/effect.ts";
import { gateOf } from "../../../evidence/sources.ts";
import { openEvidence } from "../../../evidence/open_evidence.ts";
import { pastFindings } from "../../../evidence/past_findings.ts";
import { count } from "../../../wording.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../../common_flags.ts";
import type { Line } from "../../terminal.ts";
import { rowsOf } from "./common.ts";

export default command({
  brief: "Show how often each rule's problem occurred before and after its adoption",
  flags: { ...STATE_FLAGS, ...JSON_FLAG },
  async run(session, flags) {
    const evidence = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const { repository } = evidence.workspace;
    const { rows, warnings } = await rowsOf(session, repository);
    const findings = await pastFindings(evidence);
    const rules = (await loadConfig(repository.root)).values.rules.map((rule) => ({
      ...effectOf(rule, rows, warnings),
      stopped_by_gate: findings.filter((finding) => gateOf(finding) === RULE_GATE_PREFIX + rule.id).length,
    }));
    const text = (): Line[] => [
      `${count(rules.length, "rule is", "rules are")} adopted`,
      ...rules.flatMap(ruleLines),
    ];
    session.print(flags, {
      json: {
        rules,
        warnings,
        next: rules.length > 0 ? "rereview report --all --format html" : "rereview rules suggest",
      },
      text,
    });
    return EXIT.done;
  },
});

function ruleLines(rule: RuleEffect & { stopped_by_gate: number }): Line[] {
  const { id, kind, text, claim, team } = rule;
  const lines: Line[] = ["", [["bold", id], ["dim", `  ${kind}  `], text]];
  if (claim !== "cannot be measured") lines.push(`    Counting ${describeCounts(rule)}`);
  if (kind === "pattern") lines.push(`    Its gate has stopped ${count(rule.stopped_by_gate, "line")} in this clone`);
  const reason = claim === "cannot be measured" ? ", since records cannot show this problem" : "";
  lines.push(["    ", [claim === "less often" ? "green" : "yellow", claim], reason]);
  if (team) lines.push(`    In the team, counting ${describeCounts(team)}; ${team.claim}`);
  return lines;
}

function describeCounts({ counted, before, after }: Pick<RuleEffect, "counted" | "before" | "after">): string {
  return `${counted}: before, ${describePeriod(before)}; after, ${describePeriod(after)}`;
}
