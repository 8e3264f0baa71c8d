// The question to the evaluator, who judges every criterion and alone resolves a finding. It is told nothing that the
// producer said, and no commit message.

import * as v from "valibot";
import evaluatorPrompt from "../../../adapters/prompts/evaluator.md" with { type: "text" };
import { listing, quoter } from "../../agent/quoting.ts";
import { InvalidReply, oneOf, parseReply, replySchemaOf } from "../../agent/reply_format.ts";
import { EVALUATOR, SELF } from "../../evidence/evidence.ts";
import { findById } from "../../evidence/finding_ids.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { isFromReviewer } from "../../evidence/sources.ts";
import { enterReply, keepFindings } from "../../review/packets/enter_reply.ts";
import { numberedDiff } from "../../review/packets/numbered_diff.ts";
import { parseReviewerReply, REVIEWER_REPLY_SCHEMA } from "../../review/packets/reply.ts";
import { reviewableDiffOf } from "../../review/packets/reviewable_diff.ts";
import { type AcceptanceRound, type Criterion, type Judgement, RESULTS } from "../../store/formats/acceptance.ts";
import type { PacketReceipt } from "../../store/formats/review_state.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { coveredChanges } from "../verdict/content.ts";
import { filesNotRead } from "../verdict/not_read.ts";
import type { AcceptanceContext } from "./context.ts";
import { describeCharter, describeFindings, questionId, type RoleQuestion } from "./questions.ts";

const EvaluatorReply = v.object({
  criteria: v.array(v.object({ id: v.string(), result: oneOf(RESULTS), evidence: v.string() })),
  resolved: v.nullish(v.array(v.string()), []),
  findings: v.nullish(v.array(v.unknown()), []),
});

const WITH_TOOLS = "Read the repository for the rest.";
const WITHOUT_TOOLS = "It may be all that you have: a criterion that rests on what you cannot see is `unknown`.";

interface EvaluatorRequest {
  /** The answer becomes its evaluation. */
  round: AcceptanceRound;
  /** An evaluation from before a rebase. The criteria that it holds are not asked about again. */
  standing: AcceptanceRound["evaluation"];
  agentLimit: number;
  hasTools: boolean;
}

/** `all` are the findings that have a disposition. */
export async function evaluatorQuestion(
  context: AcceptanceContext,
  all: readonly FindingStatus[],
  { round, standing, agentLimit, hasTools }: EvaluatorRequest,
): Promise<RoleQuestion> {
  const { acceptance, review, content, covers } = context;
  const { terms } = acceptance;
  const { required_evidence } = terms.profile;
  const id = await questionId(context, "evaluator");
  const files = coveredChanges(covers, "inside").map(([path]) => path);
  const { diff, isCut } = await diffInScope(context, agentLimit);
  const notShown = (await filesNotRead(review, covers)).filter(({ kind }) => kind !== "outside-scope");
  const kept = standing?.criteria ?? [];
  const asked = terms.criteria.filter((criterion) => !kept.some(({ id }) => id === criterion.id));
  const unresolved = all.filter(({ disposition }) => disposition?.status !== "resolved");
  const findings = await describeFindings(context, unresolved);

  const quote = quoter(content);
  const blocks = [evaluatorPrompt.replace("{{reading}}", hasTools ? WITH_TOOLS : WITHOUT_TOOLS).trim()];
  blocks.push("# The charter", quote("charter", terms.text));
  const criteriaTitle = kept.length > 0 ? "# The criteria to judge. The others have been judged" : "# Its criteria";
  blocks.push(criteriaTitle, quote("criteria", listing(asked)));
  if (required_evidence.length > 0) {
    blocks.push(
      "# The evidence that a met criterion needs, where it applies",
      quote("evidence", required_evidence.join("\n")),
    );
  }
  blocks.push(
    "# The gates, run just now on this content",
    quote("gates", listing(round.gates ?? []) || "None applies"),
  );
  blocks.push("# The findings", quote("findings", listing(findings) || "None"));
  blocks.push(`# The change since ${terms.baseline ?? "the empty repository"}`);
  blocks.push(quote("files", files.map((path) => JSON.stringify(path)).join("\n")), quote("diff", numberedDiff(diff)));
  if (notShown.length > 0) {
    blocks.push("# Changed files that the diff does not show", quote("files", listing(notShown)));
  }

  // That a file could not be shown is not the evaluator's to resolve.
  const open = unresolved.filter((finding) => finding.open && isFromReviewer(finding));
  const receipt: PacketReceipt = {
    packet_id: id,
    snapshot_id: review.live.id,
    reviewer: EVALUATOR,
    basis: terms.digest,
    read: [],
    unshown: [],
    parts: [],
    asked: open.map(({ id }) => id),
    told: unresolved.filter(({ dismissed }) => dismissed).map(({ id }) => id),
  };
  const answer = async (reply: unknown, by: string): Promise<void> => {
    const judged = parseReply(EvaluatorReply, reply);
    const criteria = [...kept, ...judgementsIn(judged.criteria, asked, acceptance)];
    const { rows } = parseReviewerReply({ ...reply as object, findings: judged.findings });
    const resolved = judged.resolved.flatMap((typed) => findById(open, typed)?.id ?? []);
    const reading = await enterReply(review, { receipt, by, rows, resolved });
    // An evaluation is no more independent than any part of it.
    round.evaluation = {
      by: standing?.by === SELF ? SELF : by,
      criteria,
      reading,
      diff_cut: isCut || standing?.diff_cut === true,
    };
    for (const { id, disposition } of (await review.ledger.status()).findings) {
      if (disposition?.status === "resolved" && receipt.asked.includes(id)) {
        acceptance.note("resolved", `${id}, by ${by}`);
      }
    }
  };

  const { properties, ...rest } = await replySchemaOf(EvaluatorReply);
  const schema = {
    ...rest,
    properties: { ...properties as object, findings: REVIEWER_REPLY_SCHEMA.properties.findings },
  };
  const packet = {
    packet_id: id,
    snapshot_id: review.live.id,
    charter: describeCharter(context),
    criteria: asked,
    required_evidence,
    gates: round.gates,
    findings,
    target: { files, diff, not_shown: notShown },
  };
  return {
    id,
    role: "evaluator",
    prompt: blocks.join("\n\n"),
    schema,
    packet,
    answer,
    keepFindings: (values, by) => keepFindings(review, { receipt, by }, values),
  };
}

async function diffInScope(
  { covers, review }: AcceptanceContext,
  agentLimit: number,
): Promise<{ diff: string; isCut: boolean }> {
  const work = new Set(coveredChanges(covers, "inside").map(([path]) => path));
  const { patches } = await reviewableDiffOf(review);
  const whole = patches.filter(({ paths }) => paths.some((path) => work.has(path))).map(({ text }) => text).join("");
  const limit = Math.min(review.observation.config.values.review.packet_bytes, agentLimit);
  if (whole.length <= limit) return { diff: whole, isCut: false };
  return { diff: `${whole.slice(0, limit)}\n# Cut here. The rest of the change is not shown.\n`, isCut: true };
}

/** One for each criterion that was asked about. Throws InvalidReply. */
function judgementsIn(
  given: readonly Judgement[],
  asked: readonly Criterion[],
  acceptance: AcceptanceStore,
): Judgement[] {
  return asked.map(({ id }) => {
    const [row, ...others] = given.filter((row) => row.id.trim().toLowerCase() === id.toLowerCase());
    if (!row) throw new InvalidReply(`it skips ${id}`);
    if (others.some(({ result }) => result !== row.result)) throw new InvalidReply(`it contradicts itself on ${id}`);
    const evidence = acceptance.redact(row.evidence.trim());
    if (evidence) return { id, result: row.result, evidence };
    return { id, result: row.result === "met" ? "unknown" : row.result, evidence: "The evaluator gave no evidence" };
  });
}
