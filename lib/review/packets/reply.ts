// The reply that a reviewer is asked for, and the check of what it sends.

import * as v from "valibot";
import type { RefusedReply } from "../../agent/ask.ts";
import { saysNothing } from "../../agent/objections.ts";
import { InvalidReply, oneOf, parseReply } from "../../agent/reply_format.ts";
import { looksLikeFinding } from "../../agent/reply_text.ts";
import { isJsonObject } from "../../config/jsonc.ts";
import { Failure } from "../../failure.ts";
import { describeIssue } from "../../store/files.ts";
import { FINDING_SEVERITIES, FINDING_STATES, type FindingState } from "../../store/formats/finding.ts";
import { count } from "../../wording.ts";
import { detailsOf, type FindingDetails } from "./finding_details.ts";

const FINDINGS_PER_REPLY = 500;

const nullable = (type: string, description: string) => ({ type: [type, "null"], description });

const NEW_FINDING_SCHEMA = {
  type: "object",
  description: "A new finding",
  required: ["severity", "location", "problem", "reason"],
  properties: {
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
};

const ANSWER_SCHEMA = {
  type: "object",
  description: "The answer for a previous finding",
  required: ["id", "state", "evidence"],
  properties: {
    id: { type: "string" },
    state: { type: "string", enum: FINDING_STATES.filter((state) => state !== "new") },
    evidence: { type: "string", description: "What in the present content shows this state" },
    duplicate_of: nullable("string", "With the state duplicate: the id of the previous finding that it repeats"),
  },
};

/** What a reviewer is asked for. `parseReviewerReply` takes all of it, and forgives slips that leave the meaning plain. */
export const REVIEWER_REPLY_SCHEMA = {
  type: "object",
  required: ["findings"],
  properties: {
    findings: { type: "array", items: { anyOf: [NEW_FINDING_SCHEMA, ANSWER_SCHEMA] } },
    residual_risks: { type: ["array", "null"], items: { type: "string" }, description: "What you could not verify" },
    error: nullable("string", "Only when you could not review: what was missing or unreadable"),
  },
};

/** A model that numbers its findings may well do so with numbers. */
const IdSchema = v.nullish(v.union([v.string(), v.pipe(v.number(), v.transform(String))]));

const StateSchema = v.union([
  oneOf(FINDING_STATES),
  v.pipe(oneOf(["resolved"]), v.transform((): FindingState => "fixed")),
  v.pipe(
    oneOf(["open", "unresolved", "unfixed", "not fixed", "partially fixed", "still present", "persisting"]),
    v.transform((): FindingState => "persists"),
  ),
], `must be one of ${FINDING_STATES.join(", ")}`);

const RowSchema = v.object({ id: IdSchema, state: v.nullish(StateSchema), duplicate_of: IdSchema });

const ReplySchema = v.object({
  findings: v.pipe(v.array(v.unknown()), v.maxLength(FINDINGS_PER_REPLY, `must hold at most ${FINDINGS_PER_REPLY}`)),
  residual_risks: v.optional(v.unknown()),
  error: v.optional(v.unknown()),
});

export interface FindingRow {
  id?: string | null;
  state?: FindingState | null;
  duplicate_of?: string | null;
  /** Left out only by a row that is about an earlier finding. */
  details?: FindingDetails;
}

export interface ReviewerReply {
  rows: FindingRow[];
  residualRisks: string[];
}

/** Throws InvalidReply unless all of the reply can be read. */
export function parseReviewerReply(json: unknown): ReviewerReply {
  const { findings, residual_risks, error } = parseReply(ReplySchema, json);
  if (!saysNothing(error)) throw new InvalidReply(`the reviewer says that it could not review: ${textOf(error)}`);
  const rows = findings.map((entry, index) => {
    const row = rowOf(entry);
    if ("fault" in row) throw new InvalidReply(`findings.${index}: ${row.fault}, in ${JSON.stringify(entry)}`);
    return row;
  });
  return { rows, residualRisks: [residual_risks].flat().filter((risk) => !saysNothing(risk)).map(textOf) };
}

function rowOf(entry: unknown): FindingRow | { fault: string } {
  if (!isJsonObject(entry)) return { fault: "it must be an object" };
  const details = detailsOf(entry);
  const row = v.safeParse(RowSchema, entry, { abortEarly: true });
  // Without its id and state, a row that describes a problem is a new finding, which closes nothing.
  if (!row.success) return details ? { details } : { fault: describeIssue(row.issues[0]) };
  const { id, state } = row.output;
  const isAnswer = id && state && state !== "new";
  if (!details && !isAnswer) return { fault: id && !state ? '"state" is missing' : '"problem" is missing' };
  // An answer may well explain itself under "comment", and that must not move or worsen the finding.
  const isOnlyRemark = isAnswer && details?.severity === null && details.location.file === null;
  return { ...row.output, details: isOnlyRemark ? undefined : details };
}

/** The findings at any depth of a reply that cannot be read whole. None of the rows closes or hides another. */
export function readableFindings(values: readonly unknown[]): { rows: FindingRow[]; hasUnreadEntry: boolean } {
  const rows: FindingRow[] = [];
  let hasUnreadEntry = false;
  for (const entry of values.flatMap((value) => entriesIn(value, false))) {
    const row = rowOf(entry);
    if ("fault" in row) hasUnreadEntry ||= !saysNothing(entry) && !(isJsonObject(entry) && "state" in entry);
    else if (row.details && row.state !== "fixed") rows.push({ id: row.id, details: row.details });
  }
  return {
    rows: rows.slice(0, FINDINGS_PER_REPLY),
    hasUnreadEntry: hasUnreadEntry || rows.length > FINDINGS_PER_REPLY,
  };
}

/** The members of each list of findings, and whatever else looks like a finding. */
function entriesIn(value: unknown, isListed: boolean): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => entriesIn(item, isListed));
  if (!isJsonObject(value)) return isListed ? [value] : [];
  const isFinding = (isListed || looksLikeFinding(value)) && !("findings" in value);
  if (isFinding && detailsOf(value)) return [value];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    entriesIn(item, key === "findings" && Array.isArray(item))
  );
  return isFinding && inner.length === 0 ? [value] : inner;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value.trim() : JSON.stringify(value);
}

/** For a reply that came through `submit`. */
export function refusalOf({ fault, kept }: RefusedReply): Failure {
  const recorded = kept.findings.length > 0
    ? `only its ${count(kept.findings.length, "readable finding")} could be recorded, and nothing counts as read`
    : "nothing was recorded";
  return new Failure(
    "invalid",
    `The reply is invalid, so ${recorded}: ${fault.slice(0, 1000)}`,
    "Submit it again, as one JSON object that fits the packet's schema, with no text around it",
  );
}
