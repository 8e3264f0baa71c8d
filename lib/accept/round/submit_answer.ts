// `submit`, for an acceptance: stores a role's answer that an agent gave from its own shell.

import { takeReply } from "../../agent/ask.ts";
import { SELF } from "../../evidence/evidence.ts";
import { Failure } from "../../failure.ts";
import { refusalOf } from "../../review/packets/reply.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { openAcceptanceContext, roundOf } from "./context.ts";
import { readerOf } from "./questions.ts";
import { type AcceptanceRequest, type AcceptanceResult, runAcceptance } from "./run_acceptance.ts";

/** Returns how the acceptance stands afterwards. `packetCommand` is the way out of a refusal. */
export async function submitAnswer(
  acceptance: AcceptanceStore,
  request: AcceptanceRequest,
  { packetId, text, packetCommand }: { packetId: string; text: string; packetCommand: string },
): Promise<AcceptanceResult> {
  const context = await openAcceptanceContext(acceptance);
  const round = roundOf(context);
  if (!round || !packetId.includes(context.content.slice(0, 12))) {
    const problem = "The content or the charter has changed since this packet was made, so nothing was recorded";
    throw new Failure("stale", problem, packetCommand);
  }
  const question = (await runAcceptance(acceptance, request)).awaited.find(({ id }) => id === packetId);
  if (!question) {
    throw new Failure(
      "usage",
      `No packet ${packetId} awaits a reply; it may have been answered already`,
      packetCommand,
    );
  }
  const taken = await takeReply(readerOf(question, SELF), text);
  if ("fault" in taken) throw refusalOf(taken);
  round.counts = true;
  acceptance.save();
  return await runAcceptance(acceptance, request);
}
