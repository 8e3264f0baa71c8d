// The reply that a reviewer is asked for, and the check of what it sends.

import * as v from "valibot";
import { InvalidReply, NonEmptyText, oneOf, parseReply } from "../../agent/reply_format.ts";
import { Failure } from "../../failure.ts";
import { describeIssue } from "../../store/files.ts";
import { FINDING_SEVERITIES, FINDING_STATES } from "../../store/formats/finding.ts";

const FINDINGS_PER_REPLY = 500;

const nullable = (type: string, description: string) => ({ type: [type, "null"], description });

/** What a reviewer is asked for. `ReplySchema` accepts all of it, and forgives slips that leave the meaning plain. */
export const REVIEWER_REPLY_SCHEMA = {
  type: "object",
  required: ["findings"],
  properties: {
    findings: {
      type: "array",
      items: {
        type: "object",
        required: ["severity", "location", "problem", "reason"],
        properties: {
          id: nullable("string", "The id of a previous finding; null for a new one"),
          state: { type: ["string", "null"], enum: [...FINDING_STATES, null] },
          duplicate_of: nullable("string", "With the state duplicate: the id of the previous finding that it repeats"),
          severity: { type: "string", enum: FINDING_SEVERITIES },
          location: {
            type: "object",
            required: ["file"],
            properties: {
              file: nullable("string", "Relative to the repository's root; null for the whole target"),
              line: nullable("integer", "In the file as it is now"),
              end_line: nullable("integer", "The last line, when the problem spans several"),
            },
          },
          problem: { type: "string", description: "What is wrong, in a sentence or two" },
          reason: { type: "string", description: "The evidence: the failing input, the rule or the requirement" },
          suggestion: nullable("string", "The smallest direction for a fix"),
        },
      },
    },
    residual_risks: { type: ["array", "null"], items: { type: "string" }, description: "What you could not verify" },
    error: nullable("string", "Only when you could not review: what was missing or unreadable"),
  },
};

const LineSchema = v.nullish(
  v.pipe(v.union([v.number(), v.pipe(v.string(), v.digits(), v.transform(Number))]), v.integer(), v.minValue(0)),
);

const DetailsSchema = v.object({
  severity: oneOf(FINDING_SEVERITIES),
  location: v.object({ file: v.nullable(v.string()), line: LineSchema, end_line: LineSchema }),
  problem: NonEmptyText,
  reason: NonEmptyText,
  suggestion: v.nullish(v.string()),
});
export type FindingDetails = v.InferOutput<typeof DetailsSchema>;

/** A model that numbers its findings may well do so with numbers. */
const IdSchema = v.nullish(v.union([v.string(), v.pipe(v.number(), v.transform(String))]));

const RowSchema = v.looseObject({
  id: IdSchema,
  state: v.nullish(oneOf(FINDING_STATES)),
  duplicate_of: IdSchema,
});

const ReplySchema = v.object({
  findings: v.pipe(v.array(RowSchema), v.maxLength(FINDINGS_PER_REPLY, `must hold at most ${FINDINGS_PER_REPLY}`)),
  residual_risks: v.nullish(v.array(v.string()), []),
  error: v.nullish(v.string()),
  result: v.optional(v.unknown()),
  verdict: v.optional(v.unknown()),
});

export interface FindingRow {
  id?: string | null;
  state?: typeof FINDING_STATES[number] | null;
  duplicate_of?: string | null;
  /** Left out only by a row that is about an earlier finding. */
  details?: FindingDetails;
}

export interface ReviewerReply {
  rows: FindingRow[];
  residualRisks: string[];
}

/** For a reply that came through `submit`. */
export function refuseInvalid(error: unknown): never {
  if (!(error instanceof InvalidReply)) throw error;
  throw new Failure(
    "invalid",
    `The reply is invalid, so nothing was recorded: ${error.message}`,
    "Mend it to fit the packet's schema, and submit it again",
  );
}

export function parseReviewerReply(json: unknown): ReviewerReply {
  const { findings, residual_risks, error, result, verdict } = parseReply(ReplySchema, json);
  if (error?.trim()) throw new InvalidReply(`the reviewer says that it could not review: ${error}`);
  // No word of the model's makes a pass, but one that speaks against an empty list makes that list worthless.
  const objection = [result, verdict].find((said) =>
    /^(review.error|fail|blocked|reject|findings)/i.test(String(said))
  );
  if (objection && findings.length === 0) {
    throw new InvalidReply(`it says ${JSON.stringify(objection)}, but lists no finding`);
  }
  const rows = findings.map((row, index): FindingRow => {
    const details = v.safeParse(DetailsSchema, row, { abortEarly: true });
    const aboutEarlier = row.id && row.state && row.state !== "new";
    if (!details.success && !aboutEarlier) {
      throw new InvalidReply(`findings.${index}: ${describeIssue(details.issues[0])}`);
    }
    return {
      id: row.id,
      state: row.state,
      duplicate_of: row.duplicate_of,
      details: details.success ? details.output : undefined,
    };
  });
  return { rows, residualRisks: residual_risks.map((risk) => risk.trim()).filter(Boolean) };
}
