// What only a person decides: amendments, more rounds, and overruling the owner.

import { Failure } from "../failure.ts";
import type { Acceptance, Disposition, Terms } from "../store/formats/acceptance.ts";
import { count } from "../wording.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { isSameTerms } from "./freeze.ts";
import { dispose, findEntry, InvalidRuling } from "./round/dispositions.ts";

type Proposal = Acceptance["proposals"][number];

export function propose(acceptance: AcceptanceStore, { terms, reason }: { terms: Terms; reason: string }): Proposal {
  const { proposals } = acceptance.state;
  if (isSameTerms(terms, acceptance.terms)) {
    throw new Failure(
      "usage",
      "The charter, profile, baseline and gate config are all as they were frozen",
      `Edit ${terms.source} first, or pass --charter, --profile or --base`,
    );
  }
  const proposal: Proposal = {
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
): Proposal {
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

export function describeAmendment(from: Terms, to: Terms): string[] {
  const listed = ({ criteria }: Terms) =>
    criteria.map(({ id, text, gates }) => `${id}: ${text}${gates.map((gate) => ` (gate: ${gate})`).join("")}`);
  const [before, after] = [listed(from), listed(to)];
  const others = {
    scope: "scope",
    profile: "profile",
    baseline: "baseline",
    config_hash: "gate config",
    allows_degraded: "independence",
    digest: "charter's text",
  } as const;
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `- ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `+ ${line}`),
    ...Object.entries(others).flatMap(([key, name]) =>
      JSON.stringify(from[key as keyof Terms]) === JSON.stringify(to[key as keyof Terms]) ? [] : `~ the ${name}`
    ),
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

export function overrule(
  acceptance: AcceptanceStore,
  ruling: { id: string; disposition: Disposition; reason: string; duplicate_of?: string },
): void {
  const entry = findEntry(acceptance, ruling.id);
  if (!entry) {
    throw new Failure(
      "usage",
      `There is no finding ${ruling.id} to rule on. A gate's failure goes only when the gate passes`,
      "rereview accept status",
    );
  }
  try {
    dispose(acceptance, entry, { ...ruling, by: "person" });
  } catch (error) {
    if (!(error instanceof InvalidRuling)) throw error;
    throw new Failure("usage", error.message, "Name the finding that it repeats with --duplicate-of ID");
  }
  if (entry.status === "confirmed") acceptance.withdrawPasses(entry.id, () => true);
}
