// What `status`, `findings` and `review` say of the branch's acceptance, so that none of them contradicts its verdict.

import { exists } from "../disk.ts";
import { EvidenceStore } from "../evidence/evidence_store.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import type { Ledger } from "../evidence/ledger.ts";
import { listTree } from "../git/history.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { AcceptanceStatus } from "./acceptance_status.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";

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

/** Undefined when the branch has no charter, and for a revision that is not its tip. */
export async function branchAcceptance(
  evidence: EvidenceStore,
  live: LiveChange,
): Promise<BranchAcceptance | undefined> {
  const { source, repository } = evidence.workspace;
  if (source.kind === "revision" && source.commit !== repository.head) return undefined;
  // Most repositories have no charter, and load no code for one.
  if (!exists(`${evidence.path}/accept`)) return undefined;
  const { currentAcceptance } = await import("./current_acceptance.ts");
  // An acceptance judges the worktree, so that is where it is looked for.
  const acceptance = source.kind === "worktree"
    ? await currentAcceptance(evidence, live)
    : await currentAcceptance(new EvidenceStore(source.worktree, evidence.worktree));
  if (!acceptance) return undefined;
  const { status: { state, verdict, reason, next, stale }, findings, ledger } = await statusOf(acceptance, source.kind);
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

/** Where the index or the tip has no verdict of its own, the worktree's says what is left to do. */
async function statusOf(
  acceptance: AcceptanceStore,
  kind: "worktree" | "index" | "revision",
): Promise<{ status: AcceptanceStatus; findings: FindingStatus[]; ledger: Ledger }> {
  const { acceptanceStatus } = await import("./acceptance_status.ts");
  const { worktreeFiles } = await import("./verdict/content.ts");
  if (kind === "worktree") return await acceptanceStatus(acceptance);
  const { workspace } = acceptance;
  const { repository } = workspace;
  const files = kind === "index"
    ? (await worktreeFiles(workspace)).staged
    : await listTree(repository, repository.head);
  const own = await acceptanceStatus(acceptance, files);
  if (own.status.verdict) return own;

  const ofWorktree = (await acceptanceStatus(acceptance)).status;
  if (!ofWorktree.verdict) return own;
  const reason = `This content differs from the worktree, whose verdict is ${ofWorktree.verdict}`;
  const verify = `rereview verify ${kind === "index" ? "--staged" : "HEAD"}`;
  return { ...own, status: { ...own.status, reason, next: ofWorktree.verdict === "PASS" ? verify : ofWorktree.next } };
}
