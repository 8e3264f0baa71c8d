import { loadConfig } from "../../../config/load.ts";
import { RULE_GATE_PREFIX } from "../../../config/schema.ts";
import { describePeriod, effectOf } from "../../../report/rules/effect.ts";
import { findingsOf } from "../../../report/rules/occurrences.ts";
import { gateOf } from "../../../evidence/gate_findings.ts";
import { readLedgerFile } from "../../../evidence/ledger.ts";
import { count } from "../../../wording.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../../shared_flags.ts";
import type { Line } from "../../terminal.ts";
import { rowsOf } from "./common.ts";

export default command({
  brief: "Show each rule's recurrence before and after it was adopted",
  flags: { ...STATE_FLAGS, ...JSON_FLAG },
  async run(session, flags) {
    const { repository, loops } = await openWorkspace(session, flags);
    const { rows, warnings } = await rowsOf(session, repository);
    const findings = findingsOf(readLedgerFile(loops.ledgerPath));
    const rules = (await loadConfig(repository.root)).values.rules.map((rule) => ({
      ...effectOf(rule, rows, warnings),
      stopped_by_gate: findings.filter((finding) => gateOf(finding) === RULE_GATE_PREFIX + rule.id).length,
    }));
    const text = (): Line[] => [
      `${count(rules.length, "rule is", "rules are")} adopted`,
      ...rules.flatMap(({ id, kind, text, before, after, counted, claim, stopped_by_gate }): Line[] => [
        "",
        [["bold", id], ["dim", `  ${kind}  `], text],
        `    Counting ${counted}: before, ${describePeriod(before)}; after, ${describePeriod(after)}`,
        ...kind === "pattern" ? [`    Its gate has stopped ${count(stopped_by_gate, "line")} in this worktree`] : [],
        ["    ", [claim === "less often" ? "green" : "yellow", claim]],
      ]),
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
