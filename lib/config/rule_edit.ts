// Adds a rule to the text of a config.

import { JsoncDocument } from "./jsonc.ts";
import { appendTo } from "./jsonc_edit.ts";
import type { Rule } from "./schema.ts";

/** Adds `rule` to the text of the config at `path`, unless that has a rule with its id. */
export function withRule(path: string, text: string, rule: Rule): string {
  const { rules } = new JsoncDocument(path, text).value;
  if (!Array.isArray(rules)) return appendTo(text, [], { key: "rules", value: [rule] });
  return rules.some((other) => other?.id === rule.id) ? text : appendTo(text, ["rules"], { value: rule });
}
