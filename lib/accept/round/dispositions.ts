// Checks the dispositions that the owner or a person gives, and stores them as a ruling.

import { InvalidReply } from "../../agent/reply_format.ts";
import { CODE, PERSON } from "../../evidence/evidence.ts";
import { findById } from "../../evidence/finding_ids.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { originOf } from "../../evidence/history.ts";
import { addsLines } from "../../evidence/holds_change.ts";
import { type FindingDecision, recordRuling } from "../../evidence/record_ruling.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { Terms } from "../../store/formats/acceptance.ts";
import type { Disposition } from "../../store/formats/finding.ts";
import { inScope } from "../charter/scope.ts";
import type { AcceptanceContext } from "./context.ts";

export interface ProposedDisposition {
  id: string;
  disposition: Disposition;
  reason: string;
  duplicate_of?: string | null;
}

/** A place that does not exist may be a reviewer's slip, and that must not take the finding out of scope. */
export function pointsInsideScope({ scope }: Terms, finding: Pick<FindingStatus, "location" | "missing">): boolean {
  const { file } = finding.location;
  return file === null || inScope(scope, file) || finding.missing;
}

/** A change inside the scope can break a caller outside it, and the finding may then point at the caller. */
export function isRepairable(terms: Terms, finding: FindingStatus): boolean {
  if (pointsInsideScope(terms, finding)) return true;
  return finding.tie !== undefined && originOf(finding.tie).some(({ path }) => inScope(terms.scope, path));
}

function isOutsideScope(terms: Terms, finding: FindingStatus, subject: Subject): boolean {
  if (pointsInsideScope(terms, finding)) return false;
  const isOnAddedLines = finding.location.line !== null && addsLines(subject, finding) === true;
  return isOnAddedLines || !isRepairable(terms, finding);
}

/** Throws InvalidReply, and then stores nothing. The caller saves the acceptance, whose history this adds to. */
export async function recordDispositions(
  { acceptance, review: { ledger } }: AcceptanceContext,
  proposed: readonly ProposedDisposition[],
  by: string,
): Promise<void> {
  const { decisions } = await ledger.record((recording) => {
    const findings = recording.status.findings.filter(({ disposition }) => disposition);
    const decisions: FindingDecision[] = [];
    for (const { id, disposition, reason, duplicate_of } of proposed) {
      const finding = findById(findings, id);
      if (!finding) throw new InvalidReply(`it rules on ${id}, which is no finding`);
      const original = disposition === "duplicate"
        ? findOriginal(finding, [duplicate_of ?? "", ...reason.match(/F-\d+/gi) ?? []], { findings, decisions })
        : undefined;
      if (
        disposition === "confirmed" && by !== PERSON && isOutsideScope(acceptance.terms, finding, recording.subject)
      ) {
        const outside = `${finding.location.file} is outside the charter's scope`;
        decisions.push({ finding, decision: "out-of-scope", reason: outside, by: CODE });
      } else {
        decisions.push({ finding, decision: disposition, reason: acceptance.redact(reason), by, original });
      }
    }
    return { facts: [recordRuling(recording, decisions)], decisions };
  });
  for (const { finding, decision, reason, by } of decisions) {
    acceptance.note(decision, `${finding.id}, by ${by}: ${reason}`);
  }
}

/** The first other finding that is named; or, if that is itself a duplicate, the one that it repeats. */
function findOriginal(
  duplicate: FindingStatus,
  named: readonly string[],
  { findings, decisions }: { findings: readonly FindingStatus[]; decisions: readonly FindingDecision[] },
): FindingStatus {
  const repeatedBy = (finding: FindingStatus) => {
    const decidedJustNow = decisions.find((decision) => decision.finding === finding);
    if (decidedJustNow) return decidedJustNow.original;
    return finding.disposition?.status === "duplicate"
      ? findById(findings, finding.disposition.duplicate_of ?? "")
      : undefined;
  };
  const first = named.map((id) => findById(findings, id)).find((other) => other && other !== duplicate);
  const original = first && (repeatedBy(first) ?? first);
  if (!original || original === duplicate) {
    throw new InvalidReply(`${duplicate.id} is called a duplicate, but of no other finding`);
  }
  return original;
}
