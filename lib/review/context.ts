// The inputs to a review of one snapshot: the subject, the config, the reviewers that apply, the evidence, and the
// loop's rounds.
//
// A context is never refreshed. After anything edits the worktree, such as a fix or a formatter, open a new one.
// `openContext` may record a pass; `contextAt` writes nothing. Changes to `state` are lost unless you call `saveContext`.

import type { Policy } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { Ledger } from "../evidence/ledger.ts";
import type { Lineage } from "../evidence/other_branches.ts";
import { Failure } from "../failure.ts";
import { splitFields } from "../git/names.ts";
import { warningsOf } from "../snapshot/describe.ts";
import { type GeneratedFiles, generatedWarnings, NO_GENERATED_FILES } from "../snapshot/generated.ts";
import { generatedIn } from "../snapshot/generated_in_change.ts";
import { GitSubject, subjectValueOf } from "../snapshot/git_subject.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { type ChangeRequest, type Observation, observe } from "../snapshot/observe.ts";
import { recordPass } from "../snapshot/pass.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import type { ReviewState } from "../store/formats/review_state.ts";
import { someOf } from "../wording.ts";
import { basicPolicy } from "./loop_policy.ts";
import { chooseReviewers, type ReviewerSet, SPEC_REVIEWER } from "./reviewers.ts";
import { loadState, newState, saveState, stateKey } from "./state.ts";
import { readTarget } from "./target.ts";

export interface ReviewContext {
  readonly workspace: Workspace;
  readonly observation: Observation;
  /** The change, or the target presented as one. */
  readonly live: LiveChange;
  readonly reviewerSet: ReviewerSet;
  /** None for a target, which no gate would check in the reviewers' place. */
  readonly generated: GeneratedFiles;
  readonly ledger: Ledger;
  readonly state: ReviewState;
  /** Whoever works in the context adds to these, and the result shows them. */
  readonly warnings: string[];
}

export interface ContextOptions {
  /** Root-relative. Null for the change. */
  target: string | null;
  /** Absolute; null to drop the loop's spec, undefined to keep it. */
  spec?: string | null;
  /** What the change is for. Undefined keeps the loop's, and an empty one drops it. */
  intent?: string;
  restart?: boolean;
  /** Count no reading that was made before now. */
  readAgain?: boolean;
  /** Whose readings count. By default, anyone's. */
  counts?: Policy["counts"];
}

export interface SubjectRequest extends ChangeRequest, ContextOptions {
  /** Take no pass, and store nothing. */
  readOnly?: boolean;
}

/** Reads the worktree, and takes a pass of the loop unless this content has one. */
export async function openContext(store: EvidenceStore, request: SubjectRequest): Promise<ReviewContext> {
  const { workspace } = store;
  const observation = await workspace.loops.folder.locked(() => observeAndTakePass(workspace, request));
  const context = await contextAt(store, observation, request);
  if (!request.readOnly) await context.ledger.setAsideDamage();
  return context;
}

async function observeAndTakePass(workspace: Workspace, request: SubjectRequest): Promise<Observation> {
  const { loops } = workspace;
  const seen = await observe(workspace, request, { loop: request.restart ? undefined : loops.readLoop() });
  const { live, last, config } = seen;
  const hasPass = last?.snapshot_id === live.id && last.config_hash === config.hash && last.mode === live.mode.id;
  const hasNothingToLoopOver = live.content.length === 0 && !seen.loop && !request.restart;
  if (request.readOnly || request.target !== null || hasPass || hasNothingToLoopOver) return seen;
  const { loop } = await recordPass(workspace, seen, { config: request.config });
  return { ...seen, loop, last: loops.readRun(loop.last_run) };
}

export async function contextAt(
  store: EvidenceStore,
  observation: Observation,
  options: ContextOptions,
): Promise<ReviewContext> {
  const { workspace } = store;
  const { loops, repository, objects } = workspace;
  const { config } = observation;
  const { target } = options;
  const live = target === null ? observation.live : await readTarget(workspace, target, observation.live);

  // A target has no base that could end its loop, so it has one loop for good, which a restart only empties.
  const loop = target === null ? observation.loop?.id ?? "" : `target-${await stateKey(loops, target)}`;
  const { state, damage } = target !== null && options.restart
    ? { state: newState({ loop, target }), damage: undefined }
    : await loadState(loops, { loop, target });
  if (options.spec !== undefined) state.spec = options.spec;
  if (options.intent !== undefined) state.intent = options.intent.trim() || undefined;
  if (options.readAgain) {
    state.read_after = await store.newestNumber();
    state.last = null;
  }

  const reviewerSet = await chooseReviewers({
    root: repository.root,
    config,
    paths: live.content.map(({ path }) => path),
    specPath: state.spec,
    isTarget: target !== null,
  });
  const generated = target === null
    ? await generatedIn(objects, observation, reviewerSet.ruleSources)
    : NO_GENERATED_FILES;
  const subject = new GitSubject(objects, subjectValueOf(live, target), subjectValueOf(observation.live));
  const ledger = new Ledger(store, subject, {
    ...basicPolicy(store, observation),
    loop: loop || null,
    reviewers: reviewerSet.reviewers,
    generated: generated.paths,
    counts: options.counts ?? (() => true),
    readAfter: state.read_after,
  }, { lineage: lineageOf(workspace, observation.live) });

  const warnings = target === null ? warningsOf(observation) : [...config.warnings, ...live.warnings];
  const context = { workspace, observation, live, reviewerSet, generated, ledger, state, warnings };
  warnings.push(...warningsAboutRules(context), ...await warningsAboutUnstagedRules(context));
  if (damage) {
    if (options.spec === undefined) await refuseWithoutLostSpec(ledger, damage);
    warnings.push(`${damage}. Its rounds are counted afresh`);
  }
  return context;
}

function lineageOf({ repository, source }: Workspace, { base, head }: LiveChange): Lineage | undefined {
  const branch = source.kind === "revision" ? null : repository.branch;
  return head === null ? undefined : { repository, base: base.commit, head, branch };
}

/** Going on without the spec would make the content clean on fewer reviewers than the user had asked for. */
async function refuseWithoutLostSpec(ledger: Ledger, damage: string): Promise<void> {
  const { facts } = (await ledger.read()).evidence;
  const hadSpec = facts.some((fact) =>
    fact.kind === "reading" && fact.loop === ledger.policy.loop && fact.reviewer === SPEC_REVIEWER
  );
  if (!hadSpec) return;
  throw new Failure(
    "broken",
    `${damage}, and with it the name of this loop's spec`,
    "Name it again with --spec FILE, or run: rereview review --no-spec",
  );
}

export function warningsAboutRules(context: ReviewContext): string[] {
  const warnings = [...context.reviewerSet.warnings, ...generatedWarnings(context.generated)];
  const edited = editedRules(context);
  if (edited.length > 0 && context.workspace.source.kind === "revision") {
    warnings.push(`This revision edits the rules or gate config, and is judged by your worktree's: ${someOf(edited)}`);
  } else if (edited.length > 0) {
    warnings.push(`This change edits the rules or gate config that it is judged by: ${someOf(edited)}`);
  }
  return warnings;
}

/** The index is judged by the worktree's rules, so an edit of those can be no part of the change, and still count. */
async function warningsAboutUnstagedRules({ workspace, reviewerSet }: ReviewContext): Promise<string[]> {
  if (workspace.source.kind !== "index") return [];
  const pathspecs = reviewerSet.ruleSources.map((path) => `:(literal)${path}`);
  const args = ["ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", ...pathspecs];
  const paths = new Set(splitFields(await workspace.repository.git.text(args)));
  return paths.size > 0 ? [`It is judged by rules or gate config with unstaged edits: ${someOf([...paths])}`] : [];
}

/** The files of the change that tell gates and reviewers what to do. */
export function editedRules({ reviewerSet: { ruleSources, spec }, live, state }: ReviewContext): string[] {
  if (state.target !== null) return [];
  const sources = new Set(ruleSources.filter((path) => path !== spec?.name));
  return live.content.map(({ path }) => path).filter((path) => sources.has(path));
}

/** Every warning so far, with the damage that the command has met. */
export function allWarnings({ warnings, workspace, ledger }: ReviewContext): string[] {
  return [...new Set([...warnings, ...workspace.warnings, ...ledger.store.warnings])];
}

export async function hasNothingToReview({ live, state, workspace }: ReviewContext): Promise<boolean> {
  if (state.target === null) return live.content.length === 0;
  const sizes = await workspace.objects.sizes(live.content.flatMap(({ to }) => to?.oid ?? []));
  return [...sizes.values()].every((size) => size === 0);
}

/** With no loop there is nothing to remember. */
export async function saveContext({ workspace, state }: ReviewContext): Promise<void> {
  if (state.loop) await saveState(workspace.loops, state);
}

/** The subject as it is on the disk now, which may no longer be `live`. */
export function rereadSubject({ workspace, observation, state: { target } }: ReviewContext): Promise<LiveChange> {
  return target === null ? observation.reread() : readTarget(workspace, target, observation.live);
}
