// What `status`, `findings` and `review` say of the branch's acceptance, so that none of them contradicts its verdict.

import type { EvidenceStore } from "../evidence/evidence_store.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import type { Ledger } from "../evidence/ledger.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { type AcceptanceStatus, acceptanceStatus } from "./acceptance_status.ts";
import { currentAcceptance } from "./current_acceptance.ts";

export interface AcceptanceSummary extends Pick<AcceptanceStatus, "state" | "verdict" | "reason" | "next" | "stale"> {
  title: string;
}

export interface BranchAcceptance {
  summary: AcceptanceSummary;
  findings: FindingStatus[];
  ledger: Ledger;
  /** The work has yet to pass, so "commit it" is not the next step. */
  isOutstanding: boolean;
}

/** Undefined when the branch has no charter. */
export async function branchAcceptance(
  evidence: EvidenceStore,
  live: LiveChange,
): Promise<BranchAcceptance | undefined> {
  // An acceptance judges the worktree.
  if (evidence.workspace.source.kind !== "worktree") return undefined;
  const acceptance = await currentAcceptance(evidence, live);
  if (!acceptance) return undefined;
  const { status: { state, verdict, reason, next, stale }, findings, ledger } = await acceptanceStatus(acceptance);
  // Once the base has moved on from work that passed, what is changed now is other work.
  const isFinished = stale && live.base.commit !== acceptance.terms.baseline &&
    acceptance.verdicts()[0]?.verdict === "PASS";
  return {
    summary: { title: acceptance.terms.title, state, verdict, reason, next, stale },
    findings: isFinished ? [] : findings,
    ledger,
    isOutstanding: verdict !== "PASS" && !isFinished,
  };
}
