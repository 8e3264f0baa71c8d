// Takes a role's reply out of the text that its agent wrote, and says why that text cannot stand as a whole answer.

import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../config/jsonc.ts";
import type { Role } from "../config/settings.ts";
import { parseAs } from "./driver.ts";
import { findJson, type JsonInText } from "./json_in_text.ts";
import { listsTrouble, objectionIn, refusalIn, unreadChangeIn } from "./objections.ts";

/** The keys that each role is asked for. Every reply has the first. */
const KEYS: Record<Role, readonly [string, ...string[]]> = {
  reviewer: ["findings", "residual_risks", "error"],
  evaluator: ["criteria", "resolved", "findings", "residual_risks", "error"],
  owner: ["dispositions"],
  producer: ["summary"],
  analyst: ["changes"],
  summarizer: ["themes"],
};
const OTHER_NAMES_FOR_FINDINGS = ["issues", "problems", "comments"];

const THINKING = /^\s*<(think|thinking|thought|reasoning)>[^]*?<\/\1>/i;
const FENCE = /(```+|~~~+)(json[c5]?)?/gi;
const KEY_OF_A_FINDING = /["'](findings|severity|problem)["']\s*:/;
const QUOTED_LENGTH = 300;

export interface ReplyText {
  /** Not yet checked against the role's format. It means nothing if there is a fault. */
  reply: unknown;
  fault?: string;
  /** Every value in the text that may hold a finding. */
  values: unknown[];
}

/** `doubt` is a reason, from outside the text, not to believe a reply that reports nothing. */
export function readReplyText(text: string, role: Role, doubt?: string): ReplyText {
  const isReply = (value: unknown) => mayBeReply(value, role);
  const { found, prose } = jsonAfterThinking(text, isReply);
  const likely = found.filter(({ value }) => isReply(value));
  const quoted = likely.length === 0 && quotedReply(text, found.map(({ value }) => value), role);
  if (quoted) return readReplyText(quoted, role, "is quoted inside other JSON");

  // A model may well say the same thing twice, as plain text and in a fence.
  const candidates = likely.length === 0 && found.length === 1 ? found : likely;
  const distinct = [...new Map(candidates.map(({ value }) => [JSON.stringify(value), value])).values()];
  const values = distinct.map((value) => inAskedShape(value, role));
  const [reply] = values;
  const withFault = (fault: string | undefined) => ({ reply, fault, values });

  if (values.length === 0) return withFault(text.trim() ? `it is not JSON: ${startOf(text)}` : "it is empty");
  const flaw = candidates.find(({ flaw }) => flaw)?.flaw;
  if (flaw) return withFault(flaw);
  if (values.length > 1) return withFault(`it holds ${values.length} JSON values, where one object was asked for`);
  if (!isJsonObject(reply)) return withFault(undefined);

  const extras = reportsFindings(role) ? Object.entries(reply).filter(([key]) => !KEYS[role].includes(key)) : [];
  const [secondList] = extras.find(([key, value]) => holdsFinding(value) || listsTrouble(key, value)) ?? [];
  if (secondList) return withFault(`it has findings under ${JSON.stringify(secondList)}, and not under "findings"`);
  if (reportsFindings(role) && KEY_OF_A_FINDING.test(prose)) return withFault("a part of it is not valid JSON");
  const unread = role === "reviewer" && unreadChangeIn([...extras, ["residual_risks", reply.residual_risks]]);
  if (unread) return withFault(`it is no review of the whole change, since it ${unread}`);
  if (!reportsNothing(reply, role)) {
    const refusal = v.is(OnlyLowFindings, reply) ? refusalIn(extras) : undefined;
    return withFault(refusal && `it reports only findings of low severity, but ${refusal}`);
  }

  const otherJson = found.filter((json) => !candidates.includes(json)).map(({ value }) => JSON.stringify(value));
  const otherText = [prose.replace(FENCE, ""), ...otherJson].join(" ").trim();
  if (otherText) doubt ??= `comes with other text: ${startOf(otherText)}`;
  if (reply !== distinct[0]) doubt ??= "does not have the shape that was asked for";
  doubt ??= objectionIn(extras);
  return withFault(doubt && `it reports nothing, but ${doubt}`);
}

/** What a model drafts while it thinks is not its reply, unless no reply follows. */
function jsonAfterThinking(text: string, isReply: (value: unknown) => boolean): JsonInText {
  const [thinking] = THINKING.exec(text) ?? [];
  if (thinking === undefined) return findJson(text, isReply);
  const { found, prose } = findJson(text.slice(thinking.length), isReply);
  if (!found.some(({ value }) => isReply(value))) return findJson(text, isReply);
  // Without its quotes, a draft is not taken for a finding in broken JSON.
  return { found, prose: thinking.replace(/["']/g, "") + prose };
}

/** A reply that was encoded twice, or that lies in the envelope of a model's CLI. */
function quotedReply(text: string, values: readonly unknown[], role: Role): string | undefined {
  const inner = [parseAs(v.string(), text), ...values.filter(isJsonObject).flatMap((value) => Object.values(value))];
  return inner.filter((value) => typeof value === "string").find((value) => value.includes(`"${KEYS[role][0]}"`));
}

function reportsFindings(role: Role): boolean {
  return KEYS[role].includes("findings");
}

function mayBeReply(value: unknown, role: Role): boolean {
  if (reportsFindings(role) && holdsFinding(value)) return true;
  const reply = isJsonObject(value) && inAskedShape(value, role);
  return isJsonObject(reply) && KEYS[role][0] in reply;
}

export function looksLikeFinding({ severity, problem, line, location }: JsonObject): boolean {
  const lineInLocation = isJsonObject(location) ? location.line : undefined;
  return typeof severity === "string" || typeof problem === "string" || typeof (line ?? lineInLocation) === "number";
}

function holdsFinding(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return (isJsonObject(value) && looksLikeFinding(value)) || Object.values(value).some(holdsFinding);
}

/** Undoes the ways in which models rearrange a reply. Returns `value` itself when there is nothing to undo. */
function inAskedShape(value: unknown, role: Role): unknown {
  const [key] = KEYS[role];
  if (Array.isArray(value)) {
    const [only] = value;
    return value.length === 1 && isJsonObject(only) && key in only ? { ...only } : { [key]: value };
  }
  if (!isJsonObject(value)) return value;
  if (key in value) {
    const list = role === "reviewer" ? asList(value[key]) : undefined;
    return list ? { ...value, [key]: list } : value;
  }

  const names = role === "reviewer" ? [key, ...OTHER_NAMES_FOR_FINDINGS] : [key];
  const named = Object.keys(value).find((name) => names.includes(name.toLowerCase()) && Array.isArray(value[name]));
  if (named) {
    const { [named]: list, ...others } = value;
    return { ...others, [key]: list };
  }
  if (role === "reviewer" && looksLikeFinding(value)) return { [key]: [value] };
  const [wrapped, ...others] = Object.values(value);
  return others.length === 0 && isJsonObject(wrapped) && Array.isArray(wrapped[key]) ? wrapped : value;
}

/** For findings that come as one object, or as a list inside a string. */
function asList(findings: unknown): unknown[] | undefined {
  if (typeof findings === "string") return parseAs(v.array(v.looseObject({})), findings);
  return isJsonObject(findings) && looksLikeFinding(findings) ? [findings] : undefined;
}

const SaysFixed = v.object({ state: v.pipe(v.string(), v.regex(/^\s*(fixed|resolved)\s*$/i)) });
const OnlyLowFindings = v.object({
  findings: v.pipe(
    v.array(v.union([SaysFixed, v.object({ severity: v.pipe(v.string(), v.regex(/^\s*(low|minor|nit|info)/i)) })])),
    v.nonEmpty(),
  ),
});
const FallsShort = v.object({ result: v.pipe(v.string(), v.regex(/^\s*(unmet|unknown)\s*$/i)) });

/** Whether the reply would let the work through. To call earlier findings fixed is to report nothing. */
function reportsNothing(reply: JsonObject, role: Role): boolean {
  const list = reply[KEYS[role][0]];
  if (!Array.isArray(list)) return false;
  if (!reportsFindings(role)) return list.length === 0;
  if (role === "evaluator" && list.some((row) => v.is(FallsShort, row))) return false;
  return !Array.isArray(reply.findings) || reply.findings.every((row) => v.is(SaysFixed, row));
}

function startOf(text: string): string {
  return text.trim().slice(0, 4 * QUOTED_LENGTH).replace(/\s+/g, " ").slice(0, QUOTED_LENGTH);
}
