// Reads the keys that a reply was not asked for. No word of a model's makes a pass, but one that speaks against an empty
// list makes that list worthless.

import { isJsonObject } from "../config/jsonc.ts";

const VERDICT_KEY =
  /verdict|result|status|decision|outcome|conclusion|recommendation|approv|accept|pass|lgtm|success|correctness|complete|ready|merge|^(ok|clean|valid|event|state|action|reviewed)$/i;
const TROUBLE_KEY =
  /error|fail|block|reject|refus|issue|problem|finding|bug|defect|vulnerab|concern|truncat|incomplete|skipped|severity|changes?.?request|request.*changes?|needs/i;
/** Such as `files_reviewed`. */
const WHAT_WAS_READ_KEY =
  /^((files?|paths?|requirements).?)?(reviewed|checked|read)(.?(files?|paths?|requirements))?$/i;

const APPROVAL =
  /^(true|yes|ok(ay)?|pass(ed)?|approved?|accept(ed)?|clean|lgtm|success(ful)?|complete(d)?|done|(looks )?good( to me)?|(patch is )?correct|merge|ship( it)?)\.?$/i;
const NOTHING = /^(|0|false|no|none|null|n\/?a|-|no (errors?|findings|issues|problems)( found)?)\.?$/i;
const OBJECTION_IN_WORDS =
  /\b(can ?not|can't|could ?not|couldn't|unable to|failed to|did not|didn't) (\w+ )?(read|review|access|open|see the)|\b(do not|don't|should not|not safe to) (be )?merge|\brequest(ing|ed)? changes|\bchanges requested|\bmust be fixed/i;

/** For a value by which a model says that it has nothing to say, such as null or "none". */
export function saysNothing(value: unknown): boolean {
  if (typeof value === "object") return Object.keys(value ?? {}).length === 0;
  return NOTHING.test(wordsOf(value ?? ""));
}

/** The first of `extras`, at any depth, that speaks against an empty list of findings, as a clause that quotes it. */
export function objectionIn(extras: readonly [string, unknown][]): string | undefined {
  for (const [key, value] of extras) {
    if (isJsonObject(value)) {
      const inner = objectionIn(Object.entries(value));
      if (inner) return inner;
    } else if (Array.isArray(value)) {
      const namesWhatWasRead = WHAT_WAS_READ_KEY.test(key) && value.every((item) => typeof item === "string");
      if (value.length > 0 && !namesWhatWasRead) return `has a second list, ${JSON.stringify(key)}`;
    } else if (isObjection(key, value)) {
      return `says ${JSON.stringify(key)}: ${JSON.stringify(value)}`;
    }
  }
}

/** Whether a list that was not asked for goes by a name such as `blockers`. */
export function listsTrouble(key: string, value: unknown): boolean {
  return Array.isArray(value) && value.length > 0 && TROUBLE_KEY.test(key);
}

/** A verdict must be a known word of approval, so that a word which is not understood is no pass. */
function isObjection(key: string, value: unknown): boolean {
  if (value === null || value === "") return false;
  const words = wordsOf(value);
  if (TROUBLE_KEY.test(key)) return !saysNothing(value);
  if (VERDICT_KEY.test(key)) {
    return !APPROVAL.test(words) && !/^no (findings|issues|problems)( found)?\.?$/i.test(words);
  }
  return OBJECTION_IN_WORDS.test(words);
}

function wordsOf(value: unknown): string {
  return String(value).trim().replace(/(?<=\w)[_-](?=\w)/g, " ");
}
