// Reads the keys that a reply was not asked for. No word of a model's makes a pass, but one that speaks against an empty
// list makes that list worthless.

import * as v from "valibot";
import { isJsonObject } from "../config/jsonc.ts";

type Entry = [key: string, value: unknown];

const VERDICT_KEY =
  /verdict|result|status|decision|outcome|conclusion|recommendation|approv|accept|pass|lgtm|success|correctness|complete|ready|merge|^(is.?)?(ok|safe|secure|correct|clean|valid|event|state|action|reviewed)$/i;
const TROUBLE_KEY =
  /error|fail|block|reject|refus|issue|problem|finding|bug|defect|vulnerab|concern|truncat|incomplete|skipped|severity|changes?.?request|request.*changes?|needs|unsafe|insecure|incorrect|violation|^(critical|high|major|medium)(.?count)?$/i;
/** These say who answered, and to what. */
const LABEL_KEY = /(^|_)(id|model|agent|reviewer|role|version|schema|type|confidence|timestamp)$|^\$schema$/i;
/** Such as `files_reviewed`. */
const WHAT_WAS_READ_KEY =
  /^((files?|paths?|requirements).?)?(reviewed|checked|read)(.?(files?|paths?|requirements))?$/i;

const APPROVAL =
  /^(true|yes|ok(ay)?|pass(ed)?|approved?|accept(ed)?|clean|lgtm|success(ful)?|complete(d)?|done|fine|reviewed|repaired|fixed|(looks )?good( to me)?|(patch is )?correct|merge|ship( it)?)[.!]?$/i;
const NOTHING = /^(|0|false|no|none|nothing|null|n\/?a|-|no (errors?|findings|issues|problems)( found)?)\.?$/i;
const APPROVING_PHRASE =
  /\b(lgtm|all good|(looks?|seems?|is|are) (good|fine|correct|sound|clean|safe|ok(ay)?|met|fixed|resolved)|nothing (\w+ )?(to (report|flag|fix)|found|wrong)|found nothing|(no|0|zero|without) (\w+ ){0,2}(findings?|issues?|problems?|bugs?|defects?|concerns?|errors?|regressions?)( or \w+)?)\b/gi;
/** Words of doubt or of a defect, and a place in the code. */
const RESERVATION =
  /\b(but|however|(al)?though|except|apart|aside|besides|unless|other(wise)?|overall|mostly|only|still|no|not|never|cannot|unable|without|should|must|needs?|wrong|incorrect|miss(es|ing)|lacks?|broken?|breaks?|bugs?|fail\w*|crash\w*|leak\w*|unsafe|insecure|inject\w*|vulnerab\w*|issues?|problems?|defects?|regress\w*|skips|drops|loses|ignores|throws|hangs|corrupt\w*|deadlocks?|races?|overflows?|off by one|lines? \d+)\b|n['’]t\b|\w:\d/i;
const REFUSAL =
  /\b(do not|don't|should not|not safe to) (be )?merge|\brequest(ing|ed)? changes|\bchanges requested|\bmust be fixed|^(reject|block|fail)(ed)?$/i;
/** A reviewer may lack the rest of the repository, but never the change itself. */
const CHANGE_UNREAD =
  /\b(can ?not|can't|could ?not|couldn't|unable to|failed to|did not|didn't) (\w+ )?(read|review|access|open|see) (anything|(the|this) (diff|patch|packet|changes?)\b(?!'))|\bnothing was (read|reviewed)|\b(diff|patch|packet) (is|was) (empty|missing|unreadable|truncated|cut)/i;

const MetCriterion = v.object({ result: v.pipe(v.string(), v.regex(/^\s*met\s*$/i)) });
const AnalystsRow = v.object({ root_cause: v.string(), avoidable_by: v.string() });
const SummarizersRow = v.object({ title: v.string(), remedy: v.string() });

/** For a value by which a model says that it has nothing to say, such as null or "none". */
export function saysNothing(value: unknown): boolean {
  if (typeof value === "object") return Object.keys(value ?? {}).length === 0;
  return NOTHING.test(wordsOf(value ?? ""));
}

/** The first of `extras`, at any depth, that speaks against an empty list of findings, as a clause that quotes it. */
export function objectionIn(extras: readonly Entry[]): string | undefined {
  for (const [key, value] of leavesOf(extras)) {
    if (Array.isArray(value)) {
      const namesWhatWasRead = WHAT_WAS_READ_KEY.test(key) && value.every((item) => typeof item === "string");
      if (value.length > 0 && !namesWhatWasRead && !isForAnotherRole(key, value)) {
        return `has a second list, ${JSON.stringify(key)}`;
      }
    } else if (isObjection(key, value)) {
      return quoted([key, value]);
    }
  }
}

/** The first of `extras` that turns the change down in so many words. */
export function refusalIn(extras: readonly Entry[]): string | undefined {
  return firstSaying(REFUSAL, extras);
}

/** The first of `entries` by which the model admits that it has not read the change. */
export function unreadChangeIn(entries: readonly Entry[]): string | undefined {
  return firstSaying(CHANGE_UNREAD, entries);
}

function firstSaying(words: RegExp, entries: readonly Entry[]): string | undefined {
  const found = leavesOf(entries).find(([, value]) => words.test(wordsOf(value)));
  return found && quoted(found);
}

function leavesOf(entries: readonly Entry[]): Entry[] {
  return entries.flatMap(([key, value]) => isJsonObject(value) ? leavesOf(Object.entries(value)) : [[key, value]]);
}

function quoted([key, value]: Entry): string {
  return `says ${JSON.stringify(key)}: ${JSON.stringify(value)}`;
}

/** Whether a list that was not asked for goes by a name such as `blockers`. */
export function listsTrouble(key: string, value: unknown): boolean {
  return Array.isArray(value) && value.length > 0 && TROUBLE_KEY.test(key);
}

/** A user's own command may give one reply for every role. */
function isForAnotherRole(key: string, list: readonly unknown[]): boolean {
  if (key === "criteria") return list.every((row) => v.is(MetCriterion, row));
  if (key === "changes") return list.every((row) => v.is(AnalystsRow, row));
  if (key === "themes") return list.every((row) => v.is(SummarizersRow, row));
  return key === "resolved" || key === "dispositions";
}

/**
 * What is not understood is no pass, so a verdict must be a known word of approval. Users' own commands have always been
 * free to add a summary, so a sentence objects only if it holds something back.
 */
function isObjection(key: string, value: unknown): boolean {
  if (value === null || value === "") return false;
  const words = wordsOf(value);
  if (TROUBLE_KEY.test(key)) return !saysNothing(value);
  if (VERDICT_KEY.test(key)) {
    return !APPROVAL.test(words) && !/^no (findings|issues|problems)( found)?\.?$/i.test(words);
  }
  if (typeof value !== "string" || LABEL_KEY.test(key) || APPROVAL.test(words) || saysNothing(value)) return false;
  return REFUSAL.test(words) || RESERVATION.test(words.replace(APPROVING_PHRASE, ""));
}

function wordsOf(value: unknown): string {
  return String(value).trim().replace(/(?<=\w)[_-](?=\w)/g, " ");
}
