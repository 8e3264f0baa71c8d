// A PASS stands only while the evidence about its content bears it out. Nothing is written to withdraw one: whoever
// reads a PASS asks this.

import { loadConfig } from "../../config/load.ts";
import { exists } from "../../disk.ts";
import { type Evidence, PERSON } from "../../evidence/evidence.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { Ledger } from "../../evidence/ledger.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import type { AcceptanceStore } from "./acceptance_store.ts";
import { blocked } from "./decide.ts";
import { ledgerOver, subjectOf } from "./policy.ts";

/** The verdict itself, or for a PASS that no longer stands, a BLOCKED that says why. */
export async function asItStandsNow(acceptance: AcceptanceStore, verdict: Verdict): Promise<Verdict> {
  if (verdict.verdict !== "PASS") return verdict;
  const { evidence, status } = await (await ledgerOver(acceptance, verdict.covers)).read();
  const settled = new Set(verdict.findings.map(({ id }) => id));
  const reopened = reopenedSince(evidence, verdict);
  // A finding counts if this very content holds it, and the PASS did not know of it or has been overtaken by news of it.
  const against = status.blocking.filter(({ id, stored, tie }) =>
    tie && (!settled.has(id) || tie.fact.at > verdict.at || reopened.has(stored.id))
  );

  let reason: string | undefined;
  if (against.length > 0) {
    reason = describeFindingsAgainst(against, reopened);
  } else if (evidence.newestLost > acceptance.state.evidence_seen) {
    reason = "Evidence about this content from after the PASS is damaged";
  }
  return reason ? withdrawn(verdict, reason, "rereview accept resume") : verdict;
}

/** The same for a verdict that is known only from a note. This clone's findings stand as they do in its loop. */
export async function asNoteStandsHere(store: EvidenceStore, verdict: Verdict): Promise<Verdict> {
  if (verdict.verdict !== "PASS") return verdict;
  if (exists(`${store.path}/accept/${verdict.acceptance}`)) {
    const reason = "This clone's record of the acceptance is damaged, and may have taken the PASS back";
    return withdrawn(verdict, reason, "rereview accept init");
  }
  if (await store.newestNumber() === 0) return verdict;

  const { workspace, worktree } = store;
  // A note does not hold the frozen config.
  const config = await loadConfig(workspace.repository.root);
  const { evidence, status } = await new Ledger(store, await subjectOf(workspace, verdict.covers), {
    worktree,
    loop: verdict.acceptance,
    blockAt: config.values.review.block_severity,
    reviewers: [],
    counts: () => true,
    readAfter: 0,
    acceptance: null,
  }).read();
  const against = status.blocking.filter(({ tie }) => tie);
  if (against.length > 0) {
    return withdrawn(
      verdict,
      `${listed(against, "is", "are")} open on this content in this clone`,
      "rereview findings",
    );
  }
  const { facts, newestLost } = evidence;
  const wasReadSince = facts.some((fact) => fact.kind === "reading" && !fact.incomplete && fact.number > newestLost);
  if (newestLost > 0 && !wasReadSince) {
    return withdrawn(verdict, "This clone's evidence about this content is damaged", "rereview review");
  }
  return verdict;
}

function withdrawn(verdict: Verdict, reason: string, next: string): Verdict {
  return { ...verdict, ...blocked("overruled", reason, next) };
}

/** The stored ids of the findings that a person has reopened. */
function reopenedSince({ facts }: Evidence, { at }: Verdict): Set<string> {
  const rulings = facts.flatMap((fact) => fact.kind === "ruling" && fact.at > at ? fact.rulings : []);
  const reopenings = rulings.filter(({ decision, by }) => decision === "reopened" && by === PERSON);
  return new Set(reopenings.map(({ finding }) => finding.id));
}

function describeFindingsAgainst(against: readonly FindingStatus[], reopened: ReadonlySet<string>): string {
  const since = (what: string) => `${listed(against, "has", "have")} been ${what} since the PASS`;
  if (against.every(({ stored }) => reopened.has(stored.id))) return since("reopened");
  if (against.every(({ disposition }) => disposition?.status === "confirmed")) return since("confirmed");
  // A migrated finding may be older than the PASS, so this does not say when it was raised.
  return `${listed(against, "is", "are")} open on this content, and the PASS did not take that into account`;
}

function listed(findings: readonly FindingStatus[], singular: string, plural: string): string {
  return `${someOf(findings.map(({ id }) => id))} ${findings.length > 1 ? plural : singular}`;
}
