import { dirname } from "pathe";
import { RULE_GATE_PREFIX } from "../../config/schema.ts";
import type { LedgerFile } from "../../store/formats/ledger.ts";
import type { AnalysedChange } from "../../store/formats/tracked_record.ts";
import { COVERAGE_SOURCE, gateOf, isWholeGate } from "../../evidence/gate_findings.ts";
import type { Row } from "../rows.ts";
import { isDefect, problemsOf } from "../totals.ts";

/** One time that something had to be corrected: a change in a record, or a finding of the loop. */
export interface Occurrence
  extends
    Pick<AnalysedChange, "file" | "summary" | "lines">,
    Partial<Pick<AnalysedChange, "category" | "root_cause" | "avoidable_by">> {
  id: string;
  /** A record's id, or a finding's. */
  record: string;
  row?: Row;
  /** What it has in common with others, as far as can be told without a model. */
  kinship: string;
}

export function findingsOf({ findings, closed = [] }: LedgerFile): NonNullable<LedgerFile["closed"]> {
  return [...closed, ...findings.filter(({ dismissed, state }) => !dismissed && state !== "duplicate")];
}

/** Churn, new scope and dismissed findings are no mistakes, and a failing test suite names none. */
export function occurrencesIn(rows: readonly Row[], ledger: LedgerFile): Occurrence[] {
  const found = findingsOf(ledger).filter((finding) =>
    finding.source !== COVERAGE_SOURCE && !isWholeGate(finding) && !gateOf(finding)?.startsWith(RULE_GATE_PREFIX)
  );
  return [
    ...found.map(({ id, source, rule, location: { file }, problem }): Occurrence => ({
      ...{ id, record: id, file: file ?? "", summary: problem, lines: 0 },
      kinship: gateOf({ source }) ? `${source} ${rule ?? ""}`.trim() : `findings in ${placeOf(file ?? "")}`,
    })),
    ...problemsOf(rows).filter(isDefect).map((problem): Occurrence => ({
      ...problem,
      record: problem.row.id,
      kinship: `${problem.category} in ${placeOf(problem.file)}`,
    })),
  ];
}

function placeOf(file: string): string {
  return file.includes("/") ? `${dirname(file)}/` : "the top folder";
}
