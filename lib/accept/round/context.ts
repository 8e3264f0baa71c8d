// One version of the content, laid before an acceptance's frozen terms. After a repair, open a new one.

import { loadConfig, type LoadedConfig } from "../../config/load.ts";
import type { Gate } from "../../config/schema.ts";
import { DEFAULT_MODE } from "../../config/mode.ts";
import type { Policy } from "../../evidence/evidence.ts";
import { Ledger } from "../../evidence/ledger.ts";
import { committedChanges, countCommits } from "../../git/history.ts";
import { type ReviewContext, warningsAboutRules } from "../../review/context.ts";
import { chooseReviewers } from "../../review/reviewers.ts";
import { newState } from "../../review/state.ts";
import type { Base } from "../../snapshot/base.ts";
import { withGatesOnAllScopes } from "../../snapshot/frozen_change.ts";
import { generatedIn } from "../../snapshot/generated_in_change.ts";
import { GitSubject, subjectValueOf } from "../../snapshot/git_subject.ts";
import { assembleChange, type LiveChange } from "../../snapshot/live_change.ts";
import type { Observation } from "../../snapshot/observe.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import type { AcceptanceRound, Covered } from "../../store/formats/acceptance.ts";
import { SCOPES } from "../../store/formats/content.ts";
import { type BaselineMove, followRebase } from "../baseline_move.ts";
import { inScope } from "../charter/scope.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { baselineFiles, contentCovered, contentId, type Files, withChanges } from "../verdict/content.ts";
import { namedGates } from "../verdict/decide.ts";
import { acceptancePolicy } from "../verdict/policy.ts";

export interface AcceptanceContext {
  readonly acceptance: AcceptanceStore;
  /** The change since the baseline, under the frozen config and with the profile's reviewers. */
  readonly review: ReviewContext;
  readonly covers: Covered;
  /** The id of `covers`. */
  readonly content: string;
  /** Set when the branch has been rebased since the last look, whether or not the baseline could follow. */
  readonly baselineMove: BaselineMove | undefined;
  /** Reads the worktree again, and says whether it is now other content. */
  hasChanged(): Promise<boolean>;
}

/** `counts` says whose answers count. By default, anyone's. */
export async function openAcceptanceContext(
  acceptance: AcceptanceStore,
  counts: Policy["counts"] = () => true,
): Promise<AcceptanceContext> {
  const { terms, workspace, evidence, state } = acceptance;
  const { repository, objects } = workspace;
  const baselineMove = await followRebase(acceptance);
  const atBaseline = await baselineFiles(repository, terms.baseline);
  const observation = await observeSinceBaseline(acceptance);
  const { live, config } = observation;
  const coverageOf = (change: LiveChange) => contentCovered(terms, { atBaseline, files: filesOf(change, atBaseline) });
  const covers = await coverageOf(live);
  const content = contentId(covers);

  const isFrozenCharter = (path: string) =>
    path === terms.file?.path && !covers.changes.some(([changed]) => changed === path);
  const reviewerSet = await chooseReviewers({
    root: repository.root,
    config,
    paths: live.content.map(({ path }) => path),
    specPath: null,
    isTarget: false,
    overrides: {
      id: state.id,
      spec: { name: "charter", text: terms.text },
      reviewers: terms.profile.reviewers.map((reviewer) => typeof reviewer === "string" ? { id: reviewer } : reviewer),
      covers: (path) => inScope(terms.scope, path) && !isFrozenCharter(path),
    },
  });
  const generated = await generatedIn(objects, observation, reviewerSet.ruleSources);
  const policy = {
    ...acceptancePolicy(acceptance),
    reviewers: reviewerSet.reviewers,
    generated: generated.paths,
    counts,
  };
  const ledger = new Ledger(evidence, new GitSubject(objects, subjectValueOf(live)), policy);
  await ledger.setAsideDamage();
  // An acceptance counts its own rounds, so this state belongs to no loop, and is never stored.
  const loopState = newState({ loop: "", target: null });
  const review = {
    workspace,
    observation,
    live,
    reviewerSet,
    generated,
    ledger,
    state: loopState,
    warnings: [...live.warnings],
  };
  review.warnings.push(...warningsAboutRules(review));

  state.work = live.content.filter(({ path }) => !isFrozenCharter(path));
  const hasChanged = async () => contentId(await coverageOf(await observation.reread())) !== content;
  return { acceptance, review, covers, content, baselineMove, hasChanged };
}

/** The round that is about this content, if it has begun. */
export function roundOf(
  { acceptance, content }: Pick<AcceptanceContext, "acceptance" | "content">,
): AcceptanceRound | undefined {
  const last = acceptance.state.rounds.at(-1);
  return last?.content === content && last.revision === acceptance.revision ? last : undefined;
}

async function observeSinceBaseline(acceptance: AcceptanceStore): Promise<Observation> {
  const { terms: { baseline }, workspace } = acceptance;
  const { repository } = workspace;
  const pin = { commit: baseline, fork: null, revision: null };
  const base: Base = { commit: baseline, source: "requested", ref: null, pin, warnings: [] };
  const reread = async () => {
    const worktree = await workspace.readWorktree();
    const [committed, commitCount] = await Promise.all([
      committedChanges(repository, baseline, worktree.head),
      countCommits(repository, baseline, worktree.head),
    ]);
    return await assembleChange({ base, committed, commitCount }, worktree, { id: DEFAULT_MODE, scopes: SCOPES });
  };
  const config = await loadFrozenConfig(acceptance);
  return { config, live: await reread(), reread, revision: null, loop: undefined, last: undefined, ended: undefined };
}

async function loadFrozenConfig({ terms, folder, workspace }: AcceptanceStore): Promise<LoadedConfig> {
  const path = `${folder}/config.json`;
  Deno.mkdirSync(folder, PRIVATE_FOLDER);
  writeAtomically(path, terms.config);
  // Whether a file is staged or committed must not decide which gates see it.
  const loaded = withGatesOnAllScopes(
    await loadConfig(workspace.repository.root, { path, ruleFiles: [], noLocalOverride: true }),
  );
  const named = namedGates(terms);
  const gates = loaded.values.gates.map((gate): Gate => {
    if (!named.includes(gate.id)) return gate;
    // A gate that is someone's evidence must be able to fail.
    return { ...gate, blocking: true, fail_level: gate.fail_level === "none" ? "error" : gate.fail_level };
  });
  return { ...loaded, warnings: [], values: { ...loaded.values, gates } };
}

function filesOf(live: LiveChange, atBaseline: Files): Files {
  return withChanges(atBaseline, [...live.paths.values()].map(({ path, disk }) => [path, disk]));
}
