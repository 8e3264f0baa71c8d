// The stored form of the rules that `rules suggest` has proposed, from which `rules adopt` picks.

import * as v from "valibot";
import { Count, Strings } from "./content.ts";
import { CATEGORIES, RULE_KINDS } from "./kinds.ts";

const BacktestSchema = v.object({
  /** How many records the pattern was tried on. */
  records: Count,
  /** How many of their first versions it fires on. */
  first_versions_caught: Count,
  /** How many of their commits it fires on. */
  fires_on_accepted: Count,
});
export type Backtest = v.InferOutput<typeof BacktestSchema>;

const ProposalSchema = v.object({
  id: v.string(),
  title: v.string(),
  kind: v.picklist(RULE_KINDS),
  remedy: v.string(),
  pattern: v.optional(v.string()),
  paths: v.optional(Strings),
  category: v.optional(v.picklist(CATEGORIES)),
  /** How many commits and findings had the problem. */
  count: Count,
  lines: Count,
  /** `folder` is the record's; a finding of the loop has none. */
  examples: v.array(
    v.object({ record: v.string(), folder: v.nullable(v.string()), file: v.string(), summary: v.string() }),
  ),
  backtest: v.nullable(BacktestSchema),
  /** A model grouped and worded it. */
  model_labelled: v.boolean(),
  /** The ids of its latest problems, by which it is known again in other words. */
  problems: v.optional(Strings, []),
});
export type Proposal = v.InferOutput<typeof ProposalSchema>;

/** What `rules suggest` and reports have proposed for one repository, and what the user has dismissed. */
export const ProposalsSchema = v.object({
  schema: v.literal(1),
  proposals: v.array(ProposalSchema),
  dismissed: v.optional(v.array(ProposalSchema), []),
});
export type StoredProposals = v.InferOutput<typeof ProposalsSchema>;
