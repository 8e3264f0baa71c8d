// Puts a status into words: how a review ended, why, and what to do next. It changes nothing.

import { DEFAULT_AGENT } from "../agent/built_in.ts";
import { type CallError, TRY_AGAIN } from "../agent/driver.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import { COVERAGE_SOURCE, isFromReviewer, isWholeGate, needsGateOutput } from "../evidence/sources.ts";
import type { Status } from "../evidence/status.ts";
import { driftedPaths, type GateRunSummary } from "../gate/run_all.ts";
import type { ReviewOutcomeName } from "../store/formats/review_state.ts";
import { count, someOf } from "../wording.ts";
import type { ReviewContext } from "./context.ts";
import type { Repair } from "./fix/repair.ts";
import { stepAfterChecks, stepWithNoChange } from "./next_step.ts";
import type { ReviewTask } from "./packets/plan.ts";
import type { ReviewableDiff } from "./packets/reviewable_diff.ts";
import { allRoundsSpent, areRoundsSpent, currentRound, maxRounds, mayBeReviewed, nextLimit } from "./rounds.ts";
import { findStall, type Stall } from "./stall.ts";

export interface Outcome {
  status: ReviewOutcomeName;
  reason: string;
  next: string;
  stall?: Stall["kind"];
  /** The file that holds a fix which is not applied. */
  patch?: string;
}

/** How the user reruns what they ran, flags and all. */
export interface Commands {
  review: string;
  /** `review`, for a run that left gates out. */
  withGates: string;
  packet: string;
  findings(words: string): string;
}

/** All that is known at the end of a round. */
export interface RoundFacts {
  context: ReviewContext;
  status: Status;
  gates: GateRunSummary | undefined;
  diff: ReviewableDiff;
  /** The packets that are still unanswered. */
  tasks: readonly ReviewTask[];
  errors: readonly CallError[];
  /** `none`: no agent is configured. `offline`: one is, but cannot be reached. */
  agent: "ready" | "none" | "offline";
  /** An agent could repair findings, and was not asked to. */
  canRepair: boolean;
  toFix: readonly FindingStatus[];
  commands: Commands;
}

export function emptyOutcome({ state: { target }, workspace }: ReviewContext): Outcome {
  if (target === null) {
    return { status: "empty", reason: "There is no change to review", next: stepWithNoChange(workspace) };
  }
  return {
    status: "empty",
    reason: `The target ${target} holds nothing to review`,
    next: "Name another with --target",
  };
}

export function consentOutcome(paths: readonly string[], { review }: Pick<Commands, "review">): Outcome {
  return {
    status: "stalled",
    stall: "needs-consent",
    reason: `The fix changed what needs a person's consent: ${someOf(paths)}`,
    next:
      `Read it with "rereview diff --since-last-pass", then keep it with "${review} --approve-fix", or run: rereview review --undo`,
  };
}

/** For a fix from a checkout, of which nothing is in the worktree. */
export function unappliedOutcome(
  { needConsent, conflicts, patch }: Pick<Repair, "needConsent" | "conflicts"> & { patch: string },
  { review }: Pick<Commands, "review">,
): Outcome {
  if (conflicts.length > 0) {
    return {
      status: "stalled",
      stall: "conflict",
      reason: `The fix is not applied, because it conflicts with what has changed meanwhile in ${someOf(conflicts)}. ` +
        `Its patch is ${patch}`,
      next: `Take what you want from the patch, or run: ${review.includes(" --fix") ? review : `${review} --fix`}`,
      patch,
    };
  }
  return {
    status: "stalled",
    stall: "needs-consent",
    reason: `The fix is not applied, because it changes what needs a person's consent: ${someOf(needConsent)}`,
    next: `Read ${patch}, then apply it with "${review} --approve-fix", or drop it with: rereview review --undo`,
    patch,
  };
}

export function errorOutcome(errors: readonly CallError[], { review }: Pick<Commands, "review">): Outcome {
  const hint = errors.find(({ hint }) => hint !== TRY_AGAIN)?.hint;
  return {
    status: "error",
    reason: errors.map(({ error }) => error).join(". "),
    next: hint ? `${hint}, then run: ${review}` : review,
  };
}

export async function conclude(facts: RoundFacts): Promise<Outcome> {
  const { context, status, gates, diff, tasks, commands } = facts;
  const errors = [...gateErrors(gates), ...facts.errors];
  if (errors.length > 0) return errorOutcome(errors, commands);
  if (status.blocking.length > 0 || gates?.status === "failed") return withOpenFindings(facts);
  if (tasks.some(({ receipt }) => receipt.read.length > 0)) return withUnreadFiles(facts);
  if (diff.overLimit.size > 0) return withFilesOverLimit(facts);
  if (!status.isClean) {
    return errorOutcome(
      [{ error: "The review ended before all of the content was checked", hint: TRY_AGAIN }],
      commands,
    );
  }
  const { target } = context.state;
  const generated = context.generated.paths.size;
  if (status.reviewedBy.length === 0) return await withOnlyGeneratedFiles(facts);
  const exception = generated > 0 ? `, but for ${count(generated, "generated file")},` : "";
  const subject = `${diff.binary.length > 0 ? "the text in " : ""}${target ?? "the change"}${exception}`;
  if (context.ledger.leavesGatesOut) {
    const reason = `All of ${subject} was reviewed, and nothing that was checked blocks it, but ${
      describeLeftOut(context)
    }`;
    return { status: "partial", reason, next: `To have the gates checked too, run: ${commands.withGates}` };
  }
  return {
    status: "clean",
    reason: `All of ${subject} was reviewed as it now stands, and no blocking finding is open`,
    next: await nextAfterClean(context, commands),
  };
}

async function withOnlyGeneratedFiles({ context, gates, agent, commands }: RoundFacts): Promise<Outcome> {
  const nothingToRead = "Only generated files changed, so there is nothing for a reviewer to read";
  if (context.ledger.leavesGatesOut) {
    const reason = `${nothingToRead}, and gates were left out`;
    return { status: "partial", reason, next: `To have it checked, run: ${commands.withGates}` };
  }
  return {
    status: agent === "none" ? "gates-passed" : "clean",
    reason: `${nothingToRead}. ${gates?.status === "no-gates" ? "No gate applies either" : "The gates pass"}`,
    next: await nextAfterClean(context, commands),
  };
}

function describeLeftOut({ ledger: { gatesLeftOut } }: ReviewContext): string {
  if (gatesLeftOut === "all") return "no gate was run";
  return `${someOf(gatesLeftOut)} ${gatesLeftOut.length === 1 ? "was" : "were"} left out`;
}

/** A target has nothing to commit, and a revision may not be the user's to push. */
export async function nextAfterClean({ state, workspace, live }: ReviewContext, commands: Commands): Promise<string> {
  if (workspace.source.kind === "revision") return "Nothing is left to do for this revision";
  if (state.target !== null) return commands.findings("");
  const step = await stepAfterChecks(workspace, live);
  return step ? `Now ${step}` : "Nothing is left to do: it is committed";
}

function gateErrors(gates: GateRunSummary | undefined): CallError[] {
  const broken = gates?.runs.find(({ result }) => result.outcome === "errored" && result.blocking)?.result;
  if (broken) {
    return [{
      error: `The gate ${broken.id} gave no result: ${broken.reason}`,
      hint: 'Fix it ("rereview doctor" checks the set-up)',
    }];
  }
  const drifted = driftedPaths(gates);
  if (drifted.length === 0) return [];
  return [{
    error: `Files keep changing while the gates run: ${someOf(drifted)}`,
    hint:
      "If you are editing them, pause, or stage your work and add --staged. If a gate writes them, list them in .gitignore or make it only check",
  }];
}

function withOpenFindings(facts: RoundFacts): Outcome {
  const { context, status, gates, tasks, agent, commands } = facts;
  const { blocking } = status;
  const open = `${count(blocking.length, "blocking finding is", "blocking findings are")} open`;
  const stall = currentRound(context) && findStall(context.state.rounds, status, facts.toFix);
  if (stall) {
    const next = `Fix them by hand${wayAround(blocking, commands)}; or go on with: ${withOneMoreRound(facts)}`;
    return { status: "stalled", stall: stall.kind, reason: stall.reason, next };
  }
  if (areRoundsSpent(context)) {
    const goOn = "go on with";
    const start = facts.toFix.length > 0 ? `Fix them by hand, or ${goOn}` : `Fix them; then ${goOn}`;
    return limitOutcome(facts, open, start);
  }
  const awaitsSelfReview = agent !== "ready" && tasks.length > 0 && gates?.status !== "failed" &&
    blocking.some(isFromReviewer);
  const next = awaitsSelfReview ? commands.packet : stepToFix(facts);
  return { status: "findings", reason: open, next };
}

/** A fix comes first, and is made where the subject is. */
export function stepToFix(
  { context, status: { blocking }, canRepair, commands }: Pick<
    RoundFacts,
    "context" | "status" | "canRepair" | "commands"
  >,
): string {
  const { source } = context.workspace;
  let fix = "Fix them";
  if (source.kind === "index") fix = "Fix them, and stage the fix";
  else if (source.kind === "revision") {
    fix = source.isOnLocalBranch ? "Fix them in a new commit" : "Have its author fix them";
  } else if (canRepair && blocking.some(({ source }) => source !== COVERAGE_SOURCE)) {
    fix = `Fix them by hand or with "${commands.review} --fix"`;
  }
  return `${fix}${wayAround(blocking, commands)}; then run: ${commands.review}`;
}

/** Dismissing a bare exit code would switch its whole gate off, so that is never suggested. */
function wayAround(blocking: readonly FindingStatus[], commands: Commands): string {
  const dismissable = blocking.find((finding) => !needsGateOutput(finding));
  if (dismissable) return ` (if one is wrong, "${commands.findings(`dismiss ${dismissable.id} --reason WHY`)}")`;
  return blocking.some(isWholeGate) ? ' (to excuse one old failure, give its gate a "parser", such as junit)' : "";
}

function withUnreadFiles(facts: RoundFacts): Outcome {
  const { context, status, gates, tasks, agent, commands } = facts;
  if (!mayBeReviewed(context)) return limitOutcome(facts, "the content has changed since the last");
  const waiting = `${count(tasks.length, "packet awaits", "packets await")} review`;
  if (agent === "offline") {
    const reason = `This sandbox has no network, so no agent was called, and ${waiting}`;
    return { status: "error", reason, next: commands.packet };
  }
  // An agent was there to ask, so something kept its answer from counting, and that is no success.
  if (agent === "ready") {
    return errorOutcome([{ error: `The agent has answered, but ${waiting}`, hint: TRY_AGAIN }], commands);
  }
  if (context.state.target !== null || context.ledger.gatesLeftOut === "all") {
    return { status: "error", reason: `No agent is configured, and ${waiting}`, next: commands.packet };
  }
  if (context.ledger.leavesGatesOut) {
    const reason = `No gate that ran has failed, but ${
      describeLeftOut(context)
    }; no agent is configured, and ${waiting}`;
    return { status: "partial", reason, next: `To have every gate checked, run: ${commands.withGates}` };
  }
  const passed = gates?.status === "no-gates" ? "No gate applies" : "The gates pass";
  if (status.reviewedBy.length > 0) {
    return { status: "gates-passed", reason: `${passed}, and ${waiting}`, next: commands.packet };
  }
  return {
    status: "gates-passed",
    reason: `${passed}; no agent is configured, so nothing counts as reviewed`,
    next:
      `Name an agent with "rereview config set agent ${DEFAULT_AGENT}", or review it yourself with: ${commands.packet}`,
  };
}

function withFilesOverLimit({ diff: { overLimit }, commands }: RoundFacts): Outcome {
  const limits = [...new Set(overLimit.values())].join(" and ");
  const withoutLimits = `${commands.review.replace(/ --mode \S+/, "")} --mode default`;
  return {
    status: "error",
    reason: `${count(overLimit.size, "file is", "files are")} not reviewed, because ${limits}`,
    next: `Split the change, raise the limit in the config, or run: ${withoutLimits}`,
  };
}

function limitOutcome(facts: RoundFacts, why: string, step = "Go on with"): Outcome {
  return {
    status: "limit",
    reason: `${allRoundsSpent(maxRounds(facts.context))}, and ${why}`,
    next: `${step}: ${withOneMoreRound(facts)}`,
  };
}

function withOneMoreRound({ context, commands }: RoundFacts): string {
  return `${commands.review} --max-rounds ${nextLimit(context)}`;
}
