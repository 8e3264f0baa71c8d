// What only a person decides: amendments, more rounds, and overruling the owner.

import { InvalidReply } from "../agent/reply_format.ts";
import { PERSON } from "../evidence/evidence.ts";
import { findById, withAcceptanceIds } from "../evidence/finding_ids.ts";
import { Failure } from "../failure.ts";
import type { Acceptance, Terms } from "../store/formats/acceptance.ts";
import { count } from "../wording.ts";
import { isSameTerms } from "./freeze.ts";
import { openAcceptanceContext } from "./round/context.ts";
import { type ProposedDisposition, recordDispositions } from "./round/dispositions.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";

export type Amendment = Acceptance["proposals"][number];

export function proposeAmendment(
  acceptance: AcceptanceStore,
  { terms, reason }: { terms: Terms; reason: string },
): Amendment {
  const { proposals } = acceptance.state;
  if (isSameTerms(terms, acceptance.terms)) {
    throw new Failure(
      "usage",
      "The charter, profile, base and gate config are all as they were frozen",
      `Edit ${terms.source} first, or use --charter, --profile or --base`,
    );
  }
  const proposal: Amendment = {
    id: `CP-${String(proposals.length + 1).padStart(3, "0")}`,
    reason: acceptance.redact(reason),
    terms,
    decision: "pending",
  };
  proposals.push(proposal);
  acceptance.note("proposed", `${proposal.id}: ${reason}`);
  return proposal;
}

/** With no id, the latest that is pending. */
export function decideProposal(
  acceptance: AcceptanceStore,
  { id, decision }: { id: string | undefined; decision: "approved" | "rejected" },
): Amendment {
  const { proposals, revisions } = acceptance.state;
  const number = id && Number(id.replace(/^CP-?/i, ""));
  const proposal = proposals.findLast((other, at) =>
    other.decision === "pending" && (id === undefined || at + 1 === number)
  );
  if (!proposal) {
    throw new Failure(
      "usage",
      `No proposal ${id ? `${id} ` : ""}awaits a decision`,
      "rereview accept amend --reason WHY",
    );
  }
  proposal.decision = decision;
  if (decision === "approved") revisions.push(proposal.terms);
  acceptance.note(decision, decision === "approved" ? `${proposal.id} is revision ${revisions.length}` : proposal.id);
  return proposal;
}

/** What an amendment can change besides the criteria, each with its name for people. */
const OTHER_TERMS: readonly [keyof Terms, string][] = [
  ["scope", "scope"],
  ["profile", "profile"],
  ["baseline", "baseline"],
  ["config_hash", "gate config"],
  ["allows_degraded", "independence"],
  ["digest", "charter's text"],
];

export function describeAmendment(from: Terms, to: Terms): string[] {
  const listed = ({ criteria }: Terms) =>
    criteria.map(({ id, text, gates }) => `${id}: ${text}${gates.map((gate) => ` (gate: ${gate})`).join("")}`);
  const before = listed(from);
  const after = listed(to);
  const isChanged = (key: keyof Terms) => JSON.stringify(from[key]) !== JSON.stringify(to[key]);
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `- ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `+ ${line}`),
    ...OTHER_TERMS.filter(([key]) => isChanged(key)).map(([, name]) => `~ the ${name}`),
  ];
}

export function extendRounds(
  acceptance: AcceptanceStore,
  { rounds, reason }: { rounds: number; reason: string },
): void {
  const { state } = acceptance;
  state.max_rounds = Math.max(state.max_rounds, acceptance.roundsUsed) + rounds;
  state.extended_at = acceptance.roundsUsed;
  for (const round of state.rounds) round.idle_repairs = 0;
  acceptance.note("extended", `By ${count(rounds, "round")}, to ${state.max_rounds}: ${reason}`);
}

export async function overrule(acceptance: AcceptanceStore, disposition: ProposedDisposition): Promise<void> {
  const context = await openAcceptanceContext(acceptance);
  const { findings } = await context.review.ledger.status();
  disposition = withAcceptanceIds(disposition, findings, context.review.ledger.policy);
  const finding = findById(findings, disposition.id);
  if (!finding?.disposition) {
    const problem = finding
      ? `${finding.id} is a gate's finding, which goes only when the gate passes`
      : `There is no finding ${disposition.id} to rule on`;
    throw new Failure("usage", problem, "rereview accept status");
  }
  try {
    await recordDispositions(context, [disposition], PERSON);
  } catch (error) {
    if (!(error instanceof InvalidReply)) throw error;
    throw new Failure("usage", error.message, "Name the finding that it repeats with --duplicate-of ID");
  }
}
