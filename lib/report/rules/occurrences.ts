// Gathers what had to be corrected, from tracked records and from findings, for rules to be suggested from.

import { dirname } from "pathe";
import { RULE_GATE_PREFIX } from "../../config/schema.ts";
import type { PastFinding } from "../../evidence/past_findings.ts";
import type { AnalysedChange } from "../../store/formats/tracked_record.ts";
import { COVERAGE_SOURCE, gateOf, isWholeGate } from "../../evidence/sources.ts";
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

/** Churn and new scope are no mistakes, and a failing test suite names none. */
export function occurrencesIn(rows: readonly Row[], findings: readonly PastFinding[]): Occurrence[] {
  const found = findings.filter((finding) =>
    finding.source !== COVERAGE_SOURCE && !isWholeGate(finding) && !gateOf(finding)?.startsWith(RULE_GATE_PREFIX)
  );
  return [
    ...found.map(({ id, source, rule, location: { file }, problem }): Occurrence => ({
      id,
      record: id,
      file: file ?? "",
      summary: problem,
      lines: 0,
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
