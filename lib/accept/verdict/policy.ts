// The policy under which an acceptance reads the evidence, and its findings as a verdict lists them.

import type { Config } from "../../config/schema.ts";
import { validateConfig } from "../../config/validate.ts";
import type { Policy } from "../../evidence/evidence.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { Ledger } from "../../evidence/ledger.ts";
import { Failure } from "../../failure.ts";
import { resolveCommit } from "../../git/history.ts";
import { lookUpInTree } from "../../git/tree_lookup.ts";
import { GitSubject } from "../../snapshot/git_subject.ts";
import { snapshotIdOf } from "../../snapshot/live_change.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import type { AcceptanceFinding, Covered, Terms } from "../../store/formats/acceptance.ts";
import { inScope } from "../charter/scope.ts";
import type { AcceptanceStore } from "./acceptance_store.ts";

export function frozenConfig({ config }: Terms): Config {
  const validated = validateConfig(JSON.parse(config));
  if ("config" in validated) return validated.config;
  throw new Failure("broken", `The frozen config ${validated.error.problem}`, "rereview accept amend --reason WHY");
}

/** It takes anyone's word and knows no reviewer, which is enough to say how the findings stand. */
export function acceptancePolicy({ evidence, state, terms }: AcceptanceStore): Policy {
  return {
    worktree: evidence.worktree,
    loop: state.id,
    blockAt: frozenConfig(terms).review.block_severity,
    reviewers: [],
    counts: () => true,
    readAfter: 0,
    acceptance: { id: state.id, inScope: (path) => inScope(terms.scope, path) },
  };
}

/** The evidence about any content, given as its differences from a baseline. */
export async function ledgerOver(
  acceptance: AcceptanceStore,
  content: Pick<Covered, "baseline" | "changes">,
): Promise<Ledger> {
  const { evidence, workspace } = acceptance;
  return new Ledger(evidence, await subjectOf(workspace, content), acceptancePolicy(acceptance));
}

export async function subjectOf(
  { repository, objects }: Workspace,
  content: Pick<Covered, "baseline" | "changes">,
): Promise<GitSubject> {
  const base = content.baseline && await resolveCommit(repository, content.baseline);
  const inBase = await lookUpInTree(repository, base, content.changes.map(([path]) => path));
  const changes = content.changes.map(([path, to]) => ({ from: inBase.get(path) ?? null, path, to }));
  return new GitSubject(objects, { id: await snapshotIdOf(base, changes), base, target: null, changes });
}

export function asAcceptanceFinding(finding: FindingStatus): AcceptanceFinding {
  const { id, source, severity, location, problem, reason, disposition } = finding;
  // Only a gate's finding has no disposition: nobody rules on it, and it goes when the gate passes.
  const decided = disposition ?? { status: "confirmed", by: "code", because: null, duplicate_of: null };
  return { id, source, severity, location, problem, reason, ...decided };
}
