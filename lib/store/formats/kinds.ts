// The kinds of problem and of rule. The config names them too, and loads quicker without the formats of records.

export const CATEGORIES = [
  "correctness",
  "design-gap",
  "churn",
  "overengineering",
  "simplification",
  "convention",
  "security",
  "cosmetic",
  "new-scope",
] as const;

export const RULE_KINDS = ["pattern", "instruction", "reviewer", "test"] as const;
