// What the commands of an acceptance share: opening it, running it, and printing how it ended.

import { describeBaselineMove } from "../accept/baseline_move.ts";
import { moveHere, requireAcceptance } from "../accept/current_acceptance.ts";
import { driftFrom } from "../accept/freeze.ts";
import { type AcceptanceRequest, type AcceptanceResult, runAcceptance } from "../accept/round/run_acceptance.ts";
import type { AcceptanceStore } from "../accept/verdict/acceptance_store.ts";
import { type AgentClient, describeCost, totalCost } from "../agent/client.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { count } from "../wording.ts";
import { runRequest } from "./review_request.ts";
import { EXIT, type OutputFlags, type Session } from "./session.ts";
import { nextHere } from "./common_flags.ts";
import type { Line } from "./terminal.ts";
import { evidenceLines, termsLines } from "./views/acceptance.ts";
import { stateLine } from "./views/acceptance_state.ts";
import { gateSummaryLines } from "./views/gates.ts";
import { packetLines } from "./views/packet.ts";

export const VERDICT_EXITS = {
  PASS: EXIT.done,
  FAIL: EXIT.problems,
  BLOCKED: EXIT.broken,
  STALE: EXIT.stale,
  NONE: EXIT.broken,
} as const;

type Flags = OutputFlags & Readonly<Record<string, unknown>>;

/** This branch's acceptance, for a command that changes it. The caller holds the review lock. */
export async function acceptanceToWorkOn(evidence: EvidenceStore): Promise<AcceptanceStore> {
  const acceptance = await requireAcceptance(evidence);
  await moveHere(acceptance);
  return acceptance;
}

/** For `packet` and `submit`, which call no agent. */
export function shellRequest(session: Session, { workspace }: AcceptanceStore, client: AgentClient): AcceptanceRequest {
  return { ...runRequest(session, workspace, client), how: "shell" };
}

/** Returns the exit code. */
export async function printAcceptanceResult(
  session: Session,
  flags: Flags,
  { verdict, context: { acceptance, baselineMove }, gates, warnings }: AcceptanceResult,
  { calls }: AgentClient,
): Promise<number> {
  const paths = acceptance.pathsOf(verdict);
  const json = {
    ...verdict,
    ...paths,
    state: verdict.verdict,
    next: nextHere(verdict.next, flags),
    calls,
    cost_usd: totalCost(calls),
    warnings: [...warnings, ...await driftFrom(acceptance)],
  };
  const text = () => {
    const lines: Line[] = termsLines(acceptance.terms, acceptance.revision);
    if (baselineMove?.shared.length === 0) lines.push(describeBaselineMove(baselineMove));
    for (const { result } of gates?.runs ?? []) lines.push(...gateSummaryLines(result, new Set([result.id])));
    lines.push(...evidenceLines(verdict));
    if (calls.length > 0) lines.push(`${count(calls.length, "agent call")}: ${describeCost(calls)}`);
    lines.push(`Round ${verdict.round} of ${verdict.max_rounds}; the page for a pull request is ${paths.page_path}`);
    return [...lines, stateLine(verdict.verdict, verdict.reason)];
  };
  session.print(flags, { json, text });
  return VERDICT_EXITS[verdict.verdict];
}

/** `packet`, for an acceptance. With no question left, it prints the verdict. */
export async function printQuestion(
  session: Session,
  flags: Flags,
  { acceptance, client }: { acceptance: AcceptanceStore; client: AgentClient },
): Promise<number> {
  const result = await runAcceptance(acceptance, shellRequest(session, acceptance, client));
  const [question] = result.awaited;
  if (!question) return await printAcceptanceResult(session, flags, result, client);
  const { id, role, prompt, schema, packet } = question;
  const json = {
    ...packet,
    packet_id: id,
    role,
    instructions: prompt.split(/\n\n# (?:Packet|The charter)/)[0],
    schema,
    pending: result.awaited.length,
    warnings: acceptance.terms.allows_degraded
      ? []
      : ["The charter does not allow degraded independence, so a reply from your own shell cannot lead to a PASS"],
    next: nextHere(`rereview submit --packet ${id} --file -`, flags),
  };
  session.print(flags, { json, text: () => packetLines(`${prompt.trimEnd()}\n`, schema) });
  return EXIT.done;
}
