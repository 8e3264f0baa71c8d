import { type CallError, TRY_AGAIN } from "../agent/driver.ts";
import { driftedPaths, type GateRunSummary } from "../gate/run_all.ts";
import type { Finding } from "../store/formats/ledger.ts";
import type { ReviewOutcomeName } from "../store/formats/review_state.ts";
import { commitStep, NOTHING_CHANGED } from "../snapshot/describe.ts";
import { count, someOf } from "../wording.ts";
import type { ReviewContext } from "./context.ts";
import type { Ledger } from "../evidence/ledger.ts";
import type { ReviewableDiff } from "./packets/reviewable_diff.ts";
import type { Plan } from "./packets/plan.ts";
import { isFromReviewer } from "./reviewer_findings.ts";
import { currentRound, findStall, isSpent, maxRounds, type Stall } from "./rounds.ts";

export interface Outcome {
  status: ReviewOutcomeName;
  reason: string;
  next: string;
  stall?: Stall["kind"];
}

/** How the user reruns what they ran, flags and all. */
export interface Commands {
  review: string;
  packet: string;
  findings(words: string): string;
}

export interface Facts {
  desk: ReviewContext;
  ledger: Ledger;
  check: GateRunSummary | undefined;
  material: ReviewableDiff;
  /** What is still unanswered. */
  plan: Plan;
  errors: readonly CallError[];
  /** `none`: no agent is configured. `offline`: one is, but cannot be reached. */
  agent: "ready" | "none" | "offline";
  toFix: readonly Finding[];
  commands: Commands;
}

export function emptyOutcome({ state }: ReviewContext): Outcome {
  return state.target === null
    ? { status: "empty", reason: "There is no change to review", next: NOTHING_CHANGED.replace("snapshot", "review") }
    : {
      status: "empty",
      reason: `The target ${state.target} holds nothing to review`,
      next: "Name another with --target",
    };
}

export function consentOutcome(paths: readonly string[], { review }: Commands): Outcome {
  return {
    status: "stalled",
    stall: "needs-consent",
    reason: `The fix changed what needs a person's consent: ${someOf(paths)}`,
    next:
      `Read it with "rereview diff --since-last-pass", then keep it with "${review} --approve-fix", or run: rereview review --undo`,
  };
}

export function errorOutcome(errors: readonly CallError[], { review }: Commands): Outcome {
  const hint = errors.find(({ hint }) => hint !== TRY_AGAIN)?.hint;
  return {
    status: "error",
    reason: errors.map(({ error }) => error).join(". "),
    next: hint ? `${hint}, then run: ${review}` : review,
  };
}

/** The status follows from the ledger and from what has been read. No model's word enters it. */
export function conclude(facts: Facts): Outcome {
  const { desk, ledger, check, material, plan, errors, agent, commands } = facts;
  const broken = check?.runs.find(({ result }) => result.outcome === "errored" && result.blocking)?.result;
  if (broken) {
    return errorOutcome([{
      error: `The gate ${broken.id} gave no verdict: ${broken.reason}`,
      hint: 'Mend it ("rereview doctor" checks the set-up)',
    }], commands);
  }
  const drifted = driftedPaths(check);
  if (drifted.length > 0) {
    const error = `The gates keep changing the content: ${someOf(drifted)}`;
    return errorOutcome(
      [{ error, hint: "List generated files in .gitignore, or make the gate check without writing" }],
      commands,
    );
  }
  if (errors.length > 0) return errorOutcome(errors, commands);

  const blocking = ledger.blocking();
  const unanswered = plan.assignments.length > 0;
  const more = `${commands.review} --max-rounds ${Math.max(maxRounds(desk), desk.state.rounds.length) + 1}`;
  const limit = (why: string): Outcome => ({
    status: "limit",
    reason: `All ${count(maxRounds(desk), "round")} are spent, and ${why}`,
    next: `Go on, on the record, with: ${more}`,
  });
  if (blocking.length > 0 || check?.status === "failed") {
    const open = `${count(blocking.length, "blocking finding is", "blocking findings are")} open`;
    const stall = findStall(desk, ledger, facts.toFix);
    const dismiss = commands.findings(`dismiss ${blocking[0]?.id ?? "ID"} --reason WHY`);
    if (stall) {
      return {
        status: "stalled",
        stall: stall.kind,
        reason: stall.reason,
        next: `Fix them by hand, or run "${dismiss}"; or go on with: ${more}`,
      };
    }
    if (isSpent(desk)) return limit(open);
    const awaitsSelf = agent !== "ready" && unanswered && check?.status !== "failed" && blocking.some(isFromReviewer);
    return {
      status: "findings",
      reason: open,
      next: awaitsSelf ? commands.packet : `Fix them, or run "${dismiss}"; then run: ${commands.review}`,
    };
  }

  if (unanswered) {
    if (isSpent(desk) && !currentRound(desk)) return limit("the content has changed since the last");
    const packets = count(plan.assignments.length, "packet awaits", "packets await");
    if (agent === "offline") {
      return {
        status: "error",
        reason: `This sandbox has no network, so no agent was called, and ${packets} review`,
        next: commands.packet,
      };
    }
    if (desk.state.target !== null) {
      return { status: "error", reason: `No agent is configured, and ${packets} review`, next: commands.packet };
    }
    const gates = check?.status === "no-gates" ? "No gate applies" : "The gates pass";
    return desk.state.coverage.length > 0
      ? { status: "gates-passed", reason: `${gates}, and ${packets} review`, next: commands.packet }
      : {
        status: "gates-passed",
        reason: `${gates}; no agent is configured, so nothing counts as reviewed`,
        next: `Name an agent with "rereview config set agent claude", or review it yourself with: ${commands.packet}`,
      };
  }
  if (material.overLimit.size > 0) {
    const error = `${count(material.overLimit.size, "file is", "files are")} not reviewed, because ${
      [...new Set(material.overLimit.values())].join(" and ")
    }`;
    return {
      status: "error",
      reason: error,
      next: `Split the change, raise the limit in the config, or run: ${
        commands.review.replace(/ --mode \S+/, "")
      } --mode default`,
    };
  }
  const subject = `${material.binary.length ? "the text in " : ""}${desk.state.target ?? "the change"}`;
  return {
    status: "clean",
    reason: `All of ${subject} was reviewed as it now stands, and no blocking finding is open`,
    next: desk.state.target ? commands.findings("") : `Now ${commitStep(desk.live)}`,
  };
}
