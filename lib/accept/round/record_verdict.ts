// Puts a decision on the record as a verdict, with the evidence that there is.

import type { Verdict } from "../../store/formats/acceptance.ts";
import { type Decision, independenceOf, judgeCriteria, type RoundEvidence } from "../verdict/decide.ts";
import { judgedUnder } from "../verdict/judged_under.ts";
import { filesNotRead } from "../verdict/not_read.ts";
import { asAcceptanceFinding } from "../verdict/policy.ts";
import type { AcceptanceContext } from "./context.ts";

const GATE_FINDINGS_LISTED = 100;

export async function recordVerdict(
  { acceptance, covers, review }: AcceptanceContext,
  decision: Decision,
  evidence: RoundEvidence,
): Promise<Verdict> {
  const { state, terms, revision } = acceptance;
  const { status, gates } = evidence;
  // Until the gates have run on this content, their findings are about other content.
  const ofGates = gates.length > 0 ? status.blocking.filter(({ disposition }) => !disposition) : [];
  const listed = [
    ...ofGates.slice(0, GATE_FINDINGS_LISTED),
    ...status.findings.filter(({ disposition }) => disposition),
  ];
  if (decision.verdict === "PASS") state.evidence_seen = await acceptance.evidence.newestNumber();
  return acceptance.addVerdict({
    ...decision,
    reason: acceptance.redact(decision.reason),
    schema: 1,
    acceptance: state.id,
    charter: { title: terms.title, revision, digest: terms.digest, profile: terms.profile.id },
    covers,
    round: acceptance.roundsUsed,
    max_rounds: state.max_rounds,
    independence: independenceOf(evidence),
    criteria: judgeCriteria(evidence),
    gates: [...gates],
    findings: listed.map(asAcceptanceFinding),
    judged_under: await judgedUnder(terms, review, evidence.evaluation?.by),
    not_read: await filesNotRead(review, covers),
    evaluator_diff_cut: evidence.evaluation?.diff_cut,
  });
}
