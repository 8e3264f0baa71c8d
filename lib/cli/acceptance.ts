import type { AcceptanceStore } from "../accept/verdict/acceptance_store.ts";
import { driftFrom } from "../accept/freeze.ts";
import { AcceptanceContext } from "../accept/round/context.ts";
import { type AcceptanceRequest, type AcceptanceResult, runAcceptance } from "../accept/round/run_acceptance.ts";
import { lacksNetwork } from "../agent/call.ts";
import { type AgentClient, describeCost, totalCost } from "../agent/client.ts";
import { builtinOf } from "../config/schema.ts";
import { Failure } from "../failure.ts";
import { refuseInvalid } from "../review/packets/reply.ts";
import { SELF } from "../review/coverage.ts";
import { count } from "../wording.ts";
import { EXIT, type OutputFlags, type Session } from "./session.ts";
import { repeatFlags } from "./shared_flags.ts";
import { asAutomaticFix } from "./tracking.ts";
import { evidenceLines, stateLine, termsLines } from "./views/acceptance.ts";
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

/** A stored next step names no folder, so the flags that lead to this state are added as it is shown. */
export function nextHere(next: string, flags: Flags): string {
  return /rereview [^"]*("WHY")?$/.test(next) ? next + repeatFlags(flags, ["repo", "cache-dir"]) : next;
}

export function runFromCommand(
  session: Session,
  acceptance: AcceptanceStore,
  request: Pick<AcceptanceRequest, "how" | "client"> & Partial<AcceptanceRequest>,
): Promise<AcceptanceResult> {
  return runAcceptance(acceptance, {
    fix: false,
    approveFix: false,
    offline: lacksNetwork(session.env),
    signal: request.client.options.signal,
    aroundFix: (work) => asAutomaticFix(session, acceptance.workspace, work),
    onGateStart: (gate) => builtinOf(gate) || session.progress(`gate ${gate.id}: running`),
    ...request,
  });
}

/** Returns the exit code. */
export async function printAcceptanceResult(
  session: Session,
  flags: Flags,
  { verdict, hearing: { acceptance }, check, warnings }: AcceptanceResult,
  client: AgentClient,
): Promise<number> {
  const { calls } = client;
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
  const text = () => [
    ...termsLines(acceptance.terms, acceptance.revision),
    ...check?.runs.flatMap(({ result }) => gateSummaryLines(result, new Set([result.id]))) ?? [],
    ...evidenceLines(verdict),
    ...calls.length > 0 ? [`${count(calls.length, "agent call")}: ${describeCost(calls)}`] : [],
    `Round ${verdict.round} of ${verdict.max_rounds}; the page for a pull request is ${paths.page_path}`,
    stateLine(verdict.verdict, verdict.reason),
  ];
  session.print(flags, { json, text });
  return VERDICT_EXITS[verdict.verdict];
}

/** `packet`, for an acceptance. */
export async function printQuestion(
  session: Session,
  flags: Flags,
  { acceptance, client }: { acceptance: AcceptanceStore; client: AgentClient },
): Promise<number> {
  const proceeding = await runFromCommand(session, acceptance, { how: "shell", client });
  const [question] = proceeding.awaited;
  if (!question) return await printAcceptanceResult(session, flags, proceeding, client);
  const { id, role, prompt, schema, packet } = question;
  const json = {
    ...packet,
    packet_id: id,
    role,
    instructions: prompt.split(/\n\n# (?:Packet|The charter)/)[0],
    schema,
    pending: proceeding.awaited.length,
    warnings: acceptance.terms.allows_degraded
      ? []
      : ["The charter does not allow degraded independence, so a reply from your own shell cannot lead to a PASS"],
    next: nextHere(`rereview submit --packet ${id} --file -`, flags),
  };
  session.print(flags, { json, text: () => packetLines(`${prompt.trimEnd()}\n`, schema) });
  return EXIT.done;
}

/** `submit`, for an acceptance. It exits 0 while more packets are to come, and then as the verdict does. */
export async function submitAnswer(
  session: Session,
  flags: Flags,
  { acceptance, client, packetId, json }: {
    acceptance: AcceptanceStore;
    client: AgentClient;
    packetId: string;
    json: unknown;
  },
): Promise<number> {
  const again = nextHere("rereview packet --accept", flags);
  const hearing = await AcceptanceContext.open(acceptance);
  if (!hearing.round || !packetId.includes(hearing.content.slice(0, 12))) {
    throw new Failure(
      "stale",
      "The content or the charter has changed since this packet was made, so nothing was recorded",
      again,
    );
  }
  const before = await runFromCommand(session, acceptance, { how: "shell", client });
  const question = before.awaited.find(({ id }) => id === packetId);
  if (!question) {
    throw new Failure("usage", `No packet ${packetId} awaits a reply; it may have been answered already`, again);
  }
  await question.answer(json, SELF).catch(refuseInvalid);
  before.hearing.round!.counts = true;
  await before.hearing.save();
  const after = await runFromCommand(session, acceptance, { how: "shell", client });
  const code = await printAcceptanceResult(session, flags, after, client);
  return after.awaited.length > 0 ? EXIT.done : code;
}
