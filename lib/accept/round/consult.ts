// After the reviewers: puts every open question of a round to the owner and the evaluator.

import { askAgent } from "../../agent/ask.ts";
import type { AgentClient } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import type { Evidence } from "../../evidence/evidence.ts";
import { findingIdsIn } from "../../evidence/fact_keys.ts";
import { isFromReviewer } from "../../evidence/sources.ts";
import type { Status } from "../../evidence/status.ts";
import { placeFor } from "../../review/agent_place.ts";
import { planPackets } from "../../review/packets/plan.ts";
import { refuseMissingContent } from "../../review/packets/sections.ts";
import type { AcceptanceRound } from "../../store/formats/acceptance.ts";
import { confirmedBlocking } from "../verdict/decide.ts";
import type { AcceptanceContext } from "./context.ts";
import { evaluatorQuestion } from "./evaluator.ts";
import { isPending, ownerQuestion } from "./owner.ts";
import { readerOf, reviewerQuestion, type RoleQuestion } from "./questions.ts";

export interface Consultation {
  /** The questions that no agent could be asked, and that one can answer from its own shell. */
  awaited?: RoleQuestion[];
  error?: CallError;
}

export async function consultRoles(
  context: AcceptanceContext,
  round: AcceptanceRound,
  { client, canCall }: { client: AgentClient; canCall(role: RoleQuestion["role"]): boolean },
): Promise<Consultation> {
  await refuseMissingContent(context.review);
  const tasks = await planPackets(context.review);
  if (tasks.length > 0) return { awaited: await Promise.all(tasks.map((task) => reviewerQuestion(context, task))) };

  // A question that is not sent waits for an agent in its own shell.
  const hasTools = (role: RoleQuestion["role"]) => !canCall(role) || client.hasTools(role);
  const next = () => nextQuestion(context, round, { agentLimit: client.maxPacketBytes("evaluator"), hasTools });
  for (let question = await next(); question; question = await next()) {
    const { role } = question;
    if (!canCall(role)) return { awaited: [question] };
    using place = await placeFor(context.review, client, role);
    const result = await askAgent(client, {
      ...question,
      ...readerOf(question, client.identity(role) ?? ""),
      subject: `round ${context.acceptance.roundsUsed || 1}`,
      root: place.root,
      withheld: place.withheld,
      // All that these roles say can let work through, so none of it counts if they may have seen other files.
      isOutdated: place.wasDisturbed,
    });
    if ("error" in result) return { error: { ...result, error: `The ${role} gave no usable answer. ${result.error}` } };
    context.acceptance.save();
  }
  return {};
}

async function nextQuestion(
  context: AcceptanceContext,
  round: AcceptanceRound,
  { agentLimit, hasTools }: { agentLimit: number; hasTools(role: RoleQuestion["role"]): boolean },
): Promise<RoleQuestion | undefined> {
  const { evidence, status } = await context.review.ledger.read();
  const findings = status.findings.filter(({ disposition }) => disposition);
  if (findings.some(isPending)) return await ownerQuestion(context, findings, { hasTools: hasTools("owner") });
  // No evaluator could resolve a finding on the very content that it was reported on.
  if (confirmedBlocking(status).some(({ isReportedHere }) => isReportedHere)) return undefined;
  const standing = hasEvaluation(round, evidence, status) ? round.evaluation : null;
  if (standing?.criteria.length === context.acceptance.terms.criteria.length) return undefined;
  return await evaluatorQuestion(context, findings, { round, standing, agentLimit, hasTools: hasTools("evaluator") });
}

/** An evaluation counts only with its reading, and only if the evaluator had its chance to resolve each finding. */
function hasEvaluation({ evaluation }: AcceptanceRound, { facts, doubted }: Evidence, status: Status): boolean {
  const reading = facts.find(({ number }) => number === evaluation?.reading);
  if (!reading || doubted.has(reading.number)) return false;
  const seen = new Set(findingIdsIn(reading));
  return confirmedBlocking(status).filter(isFromReviewer).every(({ stored }) => seen.has(stored.id));
}
