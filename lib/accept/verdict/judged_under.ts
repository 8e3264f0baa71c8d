// Describes the definitions that a verdict was judged under, and the agents that took part.

import { type Config, gateFor } from "../../config/schema.ts";
import { digestText, digestValue } from "../../digest.ts";
import { CODE, PERSON } from "../../evidence/evidence.ts";
import type { ReviewContext } from "../../review/context.ts";
import { OWN_REVIEWER_PREFIX } from "../../review/reviewers.ts";
import type { JudgedUnder, Terms } from "../../store/formats/acceptance.ts";
import { withBareNames } from "./local_paths.ts";
import { frozenConfig } from "./policy.ts";

/**
 * The digest is of the gate with its defaults filled in, so the layout of the file and its comments do not count. The
 * config may come from `validateConfig`, or from `loadConfig`, which has added the gates of its rules already.
 */
export function gateDigests({ gates, rules }: Pick<Config, "gates" | "rules">): Promise<JudgedUnder["gates"]> {
  const byId = new Map([...gates, ...rules.flatMap(gateFor)].map((gate) => [gate.id, gate]));
  return Promise.all([...byId].map(async ([id, gate]) => ({ id, digest: await digestValue(gate) })));
}

export async function judgedUnder(
  terms: Terms,
  { reviewerSet, ledger }: ReviewContext,
  evaluator: string | undefined,
): Promise<JudgedUnder> {
  const config = frozenConfig(terms);
  const { coverage, findings } = await ledger.status();
  const reviewers = reviewerSet.reviewers.map(async ({ id, requirements }) => ({
    id,
    when_paths: config.reviewers.find((own) => OWN_REVIEWER_PREFIX + own.id === id)?.when_paths ?? null,
    requirements: await Promise.all(
      requirements.map(async ({ name, text }) => ({ name, digest: await digestText(text) })),
    ),
    read_by: (coverage.find(({ reviewer }) => reviewer === id)?.readBy ?? []).map(withBareNames),
  }));
  const owners = findings.flatMap(({ disposition }) => disposition?.by ?? [])
    .filter((by) => by !== PERSON && by !== CODE);
  return {
    config_hash: terms.config_hash,
    local_override: terms.local_override ?? null,
    gates: await gateDigests(config),
    reviewers: await Promise.all(reviewers),
    owners: [...new Set(owners.map(withBareNames))],
    evaluator: evaluator === undefined ? null : withBareNames(evaluator),
    block_severity: config.review.block_severity,
    generated: config.generated,
  };
}
