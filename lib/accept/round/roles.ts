// What the owner and the evaluator are asked, and what their replies may change.

import * as v from "valibot";
import evaluatorPrompt from "../../../adapters/prompts/evaluator.md" with { type: "text" };
import ownerPrompt from "../../../adapters/prompts/owner.md" with { type: "text" };
import type { AgentCall } from "../../agent/driver.ts";
import { listing, quoter } from "../../agent/quoting.ts";
import { NonEmptyText, oneOf, replySchemaOf } from "../../agent/reply_format.ts";
import { digestValue } from "../../digest.ts";
import { type AcceptanceFinding, DISPOSITIONS, RESULTS } from "../../store/formats/acceptance.ts";
import { acceptReply } from "../../review/packets/ask_reviewers.ts";
import { SELF } from "../../review/coverage.ts";
import type { ReviewableDiff } from "../../review/packets/reviewable_diff.ts";
import type { ReviewTask } from "../../review/packets/plan.ts";
import { reviewerPromptFor } from "../../review/packets/prompt.ts";
import { InvalidReply, parseReply, parseReviewerReply, REVIEWER_REPLY_SCHEMA } from "../../review/packets/reply.ts";
import { recordReply } from "../../review/reviewer_findings.ts";
import { someOf } from "../../wording.ts";
import type { AcceptanceContext } from "./context.ts";
import { dispose, findEntry, InvalidRuling } from "./dispositions.ts";
import { describeScope, inScope } from "../charter/scope.ts";

export const PACKET_PREFIX = "accept-";

/** A question for one role, which an agent answers in a call or through `submit`. */
export interface Question extends AgentCall {
  /** Changes with the content and the question, so that a late reply fits nothing. */
  id: string;
  /** Throws InvalidReply, and then stores nothing. */
  answer(reply: unknown, by: string): Promise<void>;
}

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

const EvaluatorReply = v.object({
  criteria: v.array(v.object({ id: v.string(), result: oneOf(RESULTS), evidence: v.string() })),
  resolved: v.nullish(v.array(v.string()), []),
  findings: v.nullish(v.array(v.unknown()), []),
});

async function idFor({ content, acceptance }: AcceptanceContext, about: unknown): Promise<string> {
  return `${PACKET_PREFIX}${content.slice(0, 12)}-${
    (await digestValue([content, acceptance.state.id, acceptance.revision, about])).slice(-8)
  }`;
}

export async function reviewerQuestion(hearing: AcceptanceContext, assignment: ReviewTask): Promise<Question> {
  const { ticket, packet } = assignment;
  return {
    id: await idFor(hearing, ticket.packet_id),
    role: "reviewer",
    prompt: reviewerPromptFor(assignment),
    schema: REVIEWER_REPLY_SCHEMA,
    packet,
    answer: (reply, by) => acceptReply(hearing.desk, reply, { ticket, by }),
  };
}

function shown({ desk }: AcceptanceContext, entries: readonly AcceptanceFinding[]): object[] {
  const { files } = desk.readLedger();
  return entries.map(({ id, source, severity, location, problem, reason, status, because }) => ({
    ...{ id, source, severity, location, problem, reason, disposition: status, because },
    code: files.excerpt(location),
  }));
}

function charterOf({ acceptance: { terms, revision } }: AcceptanceContext): object {
  return { title: terms.title, revision, text: terms.text, scope: describeScope(terms.scope) };
}

export async function ownerQuestion(
  hearing: AcceptanceContext,
  pending: readonly AcceptanceFinding[],
): Promise<Question> {
  const { acceptance, desk, content } = hearing;
  const id = await idFor(hearing, pending.map(({ id }) => id));
  const [findings, decided] = [
    shown(hearing, pending),
    shown(hearing, acceptance.state.findings.filter(({ status }) => status !== "pending")),
  ];
  const quote = quoter(content);
  const prompt = [
    ownerPrompt.trim(),
    "# The charter",
    quote("charter", `${acceptance.terms.text}\n\nThe paths in scope: ${describeScope(acceptance.terms.scope)}`),
    "# To decide",
    quote("findings", listing(findings)),
    ...decided.length > 0 ? ["# Decided before", quote("findings", listing(decided))] : [],
  ].join("\n\n");
  const answer = async (reply: unknown, by: string): Promise<void> => {
    const rulings = parseReply(OwnerReply, reply).dispositions.map((ruling) => ({
      ...ruling,
      entry: findEntry(acceptance, ruling.id),
    }));
    const stray = rulings.find(({ entry }) => !entry);
    if (stray) throw new InvalidReply(`it rules on ${stray.id}, which is no finding`);
    const unclear = pending.filter((entry) => rulings.filter((ruling) => ruling.entry === entry).length !== 1);
    if (unclear.length > 0) {
      throw new InvalidReply(`it does not give exactly one disposition to ${someOf(unclear.map(({ id }) => id))}`);
    }
    const before = structuredClone({ findings: acceptance.state.findings, history: acceptance.state.history });
    try {
      // What was decided before, perhaps by a person, is not the owner's to change.
      for (const { entry, ...ruling } of rulings) {
        if (pending.includes(entry!)) dispose(acceptance, entry!, { ...ruling, by });
      }
    } catch (error) {
      Object.assign(acceptance.state, before);
      throw error instanceof InvalidRuling ? new InvalidReply(error.message) : error;
    }
    await hearing.save();
  };
  const packet = { packet_id: id, snapshot_id: desk.live.id, charter: charterOf(hearing), findings, decided };
  return { id, role: "owner", prompt, schema: await replySchemaOf(OwnerReply), packet, answer };
}

/** The producer's summaries, and the commit messages, are left out on purpose. */
export async function evaluatorQuestion(hearing: AcceptanceContext, material: ReviewableDiff): Promise<Question> {
  const { acceptance, desk, content, covers } = hearing;
  const { terms } = acceptance;
  const round = hearing.round!;
  const id = await idFor(hearing, "evaluator");
  const files = hearing.changes("inside").map(([path]) => path);
  const whole = material.patches.filter(({ paths }) =>
    paths.some((path) => inScope(terms.scope, path) && path !== terms.file?.path)
  ).map(({ text }) => text).join("");
  const limit = desk.config.values.review.packet_bytes;
  const diff = whole.length > limit
    ? `${whole.slice(0, limit)}\n# Cut here. Read the other files in the repository.\n`
    : whole;
  const findings = shown(hearing, acceptance.state.findings.filter(({ status }) => status !== "resolved"));
  const { required_evidence } = terms.profile;
  const quote = quoter(content);
  const prompt = [
    evaluatorPrompt.trim(),
    ...["# The charter", quote("charter", terms.text), "# Its criteria", quote("criteria", listing(terms.criteria))],
    ...required_evidence.length > 0
      ? ["# The evidence that a met criterion needs, where it applies", quote("evidence", required_evidence.join("\n"))]
      : [],
    ...["# The gates, run just now on this content", quote("gates", listing(round.gates!) || "None applies")],
    ...["# The findings", quote("findings", listing(findings) || "None")],
    ...[
      `# The change since ${terms.baseline ?? "the empty repository"}`,
      quote("files", files.map((path) => JSON.stringify(path)).join("\n")),
      quote("diff", diff),
    ],
  ].join("\n\n");

  const answer = async (reply: unknown, by: string): Promise<void> => {
    const judged = parseReply(EvaluatorReply, reply);
    const criteria = terms.criteria.map(({ id }) => {
      const rows = judged.criteria.filter((row) => row.id.trim().toLowerCase() === id.toLowerCase());
      if (new Set(rows.map(({ result }) => result)).size !== 1) {
        throw new InvalidReply(`it ${rows.length > 0 ? "contradicts itself on" : "skips"} ${id}`);
      }
      const evidence = acceptance.redact(rows[0]!.evidence.trim());
      return {
        id,
        result: rows[0]!.result === "met" && !evidence ? "unknown" : rows[0]!.result,
        evidence: evidence || "The evaluator gave no evidence",
      };
    });
    const raised = parseReviewerReply({ ...reply as object, findings: judged.findings });
    const ticket = {
      packet_id: id,
      snapshot_id: desk.live.id,
      reviewer: "evaluator",
      basis: terms.digest,
      paths: [],
      parts: [],
      finding_ids: [],
    };
    await desk.updateLedger((ledger) => recordReply(ledger, raised, { ticket, self: by === SELF }));
    // One that it raises again is not resolved, whatever else it says.
    await hearing.save();
    for (const entry of judged.resolved.flatMap((id) => findEntry(acceptance, id) ?? [])) {
      if (entry.status !== "confirmed" || entry.reported_on.includes(covers.inside)) continue;
      Object.assign(entry, { status: "resolved", resolved_by: by });
      acceptance.note("resolved", `${entry.id}, by ${by}`);
    }
    round.evaluation = { by, criteria };
  };
  const schema = await replySchemaOf(EvaluatorReply);
  Object.assign(schema.properties as object, { findings: REVIEWER_REPLY_SCHEMA.properties.findings });
  const packet = {
    packet_id: id,
    snapshot_id: desk.live.id,
    charter: charterOf(hearing),
    criteria: terms.criteria,
    required_evidence,
    gates: round.gates,
    findings,
    target: { files, diff },
  };
  return { id, role: "evaluator", prompt, schema, packet, answer };
}
