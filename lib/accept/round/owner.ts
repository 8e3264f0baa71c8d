// The question to the owner, who proposes a disposition for each finding that has none.

import * as v from "valibot";
import ownerPrompt from "../../../adapters/prompts/owner.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import { InvalidReply, NonEmptyText, oneOf, parseReply, replySchemaOf } from "../../agent/reply_format.ts";
import { findById } from "../../evidence/finding_ids.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { DISPOSITIONS } from "../../store/formats/finding.ts";
import { someOf } from "../../wording.ts";
import { describeScope } from "../charter/scope.ts";
import type { AcceptanceContext } from "./context.ts";
import { recordDispositions } from "./dispositions.ts";
import { describeCharter, describeFindings, questionId, type RoleQuestion } from "./questions.ts";

const OwnerReply = v.object({
  dispositions: v.array(
    v.object({
      id: v.string(),
      disposition: oneOf(DISPOSITIONS),
      reason: NonEmptyText,
      duplicate_of: v.nullish(v.string()),
    }),
  ),
});

export function isPending({ disposition }: FindingStatus): boolean {
  return disposition?.status === "pending";
}

/** `all` are the findings that have a disposition, or await one. */
export async function ownerQuestion(
  context: AcceptanceContext,
  all: readonly FindingStatus[],
  { hasTools }: { hasTools: boolean },
): Promise<RoleQuestion> {
  const { acceptance: { terms }, review, content } = context;
  const pending = all.filter(isPending);
  const id = await questionId(context, pending.map(({ id }) => id));
  const findings = await describeFindings(context, pending);
  const decided = await describeFindings(context, all.filter((finding) => !isPending(finding)));

  const quote = quoter(content);
  const blocks = [
    ownerPrompt.replace("{{source}}", hasTools ? "the repository" : "what you are given").trim(),
    "# The charter",
    quote("charter", `${terms.text}\n\nThe paths in scope: ${describeScope(terms.scope)}`),
    "# To decide",
    quote("findings", listing(findings)),
  ];
  if (decided.length > 0) blocks.push("# Decided before", quote("findings", listing(decided)));

  const answer = async (reply: unknown, by: string): Promise<void> => {
    const { dispositions } = parseReply(OwnerReply, reply);
    const stray = dispositions.find(({ id }) => !findById(all, id));
    if (stray) throw new InvalidReply(`it rules on ${stray.id}, which is no finding`);
    // What was decided before, perhaps by a person, is not the owner's to change.
    const byFinding = Map.groupBy(dispositions, ({ id }) => findById(pending, id));
    const unclear = pending.filter((finding) => byFinding.get(finding)?.length !== 1);
    if (unclear.length > 0) {
      throw new InvalidReply(`it does not give exactly one disposition to ${someOf(unclear.map(({ id }) => id))}`);
    }
    await recordDispositions(context, pending.flatMap((finding) => byFinding.get(finding) ?? []), by);
  };
  const packet = { packet_id: id, snapshot_id: review.live.id, charter: describeCharter(context), findings, decided };
  return { id, role: "owner", prompt: blocks.join("\n\n"), schema: await replySchemaOf(OwnerReply), packet, answer };
}
