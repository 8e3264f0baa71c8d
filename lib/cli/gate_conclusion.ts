// Puts a run of `rereview gate` into words: its summary, its exit code and the next step.

import type { GatedChange } from "../gate/gate_change.ts";
import { type GateRunSummary, hasAnyVerdict, resultsOf } from "../gate/run_all.ts";
import { countExcused, describeExcused } from "../gate/run_gate.ts";
import { stepAfterGates, stepWithNoChange } from "../review/next_step.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import type { GateResult } from "../store/formats/gate_result.ts";
import { shellWord, someOf } from "../wording.ts";
import { EXIT } from "./session.ts";
import { repeatFlags } from "./common_flags.ts";

type Flags = Readonly<Record<string, unknown>>;

export interface Conclusion {
  summary: string;
  exitCode: number;
  next: string;
  /** No gate failed, but something went unchecked. A format that has no summary gives it as a warning. */
  hasGap?: boolean;
  advisesCommit?: boolean;
}

export function gateCommand(flags: Flags): string {
  const choices = repeatFlags(flags, ["gates", "ci-mode", "require-gates", "no-fail-fast", "skip"]);
  return `rereview gate${repeatFlags(flags)}${choices}`;
}

export async function conclude(gated: GatedChange, workspace: Workspace, flags: Flags): Promise<Conclusion> {
  const { check } = gated;
  const counts = tally(check);
  const again = gateCommand(flags);
  const errored = resultsOf(check).filter(({ outcome }) => outcome === "errored");
  const firstErrored = errored.find(({ blocking }) => blocking) ?? errored[0];
  const exitIfUnchecked = flags["require-gates"] ? EXIT.broken : EXIT.done;
  switch (check.status) {
    case "errored":
      return {
        summary: `Could not judge: ${counts}`,
        exitCode: EXIT.broken,
        next: firstErrored ? stepToMend(firstErrored, again) : again,
      };
    case "failed":
      return {
        summary: `The change has problems: ${counts}`,
        exitCode: EXIT.problems,
        next: `Fix them${workspace.source.kind === "index" ? " and stage the fix" : ""}, then run: ${again}`,
      };
    case "stale":
      return {
        summary: "The content changed while the gates ran, so it is not checked as it stands",
        exitCode: EXIT.stale,
        next: again,
      };
    case "empty":
      return {
        summary: "There is no change, so nothing was checked",
        exitCode: flags["ci-mode"] ? EXIT.broken : exitIfUnchecked,
        next: stepWithNoChange(workspace),
        hasGap: true,
      };
    case "no-gates":
      return {
        summary: `No gate ${errored.length ? "gave a verdict on" : "applies to"} this change, so nothing was checked`,
        exitCode: exitIfUnchecked,
        next: firstErrored
          ? stepToMend(firstErrored, again)
          : `Add a gate for these files to the config, then run: ${again}`,
        hasGap: true,
      };
    case "partial":
      return {
        summary: `Partial, with ${someOf(check.leftOut)} left out: ${counts || "no other gate applies"}`,
        exitCode: hasAnyVerdict(check.runs) ? EXIT.done : exitIfUnchecked,
        next: `To have every gate checked, run: ${gateCommand({ ...flags, skip: undefined })}`,
        hasGap: true,
      };
    case "passed":
      return {
        summary: `${check.complete ? "The" : "These"} gates pass: ${counts}`,
        exitCode: EXIT.done,
        ...await nextAfterPass(gated, workspace, flags),
      };
  }
}

async function nextAfterPass(
  { check, changedSinceSnapshot, observation: { loop, live } }: GatedChange,
  workspace: Workspace,
  flags: Flags,
): Promise<Pick<Conclusion, "next" | "advisesCommit">> {
  if (!check.complete || check.created.length > 0) return { next: gateCommand(flags) };
  if (workspace.source.kind !== "worktree") {
    return { next: `rereview review${repeatFlags(flags)}${repeatFlags(flags, ["gates"])}` };
  }
  if (flags["ci-mode"]) return { next: "Nothing is left to do for the gates" };
  // Someone who takes no snapshots of their own is not sent to take one.
  if (changedSinceSnapshot.length > 0 && !loop?.implicit) {
    return { next: `rereview ${loop?.review ? "review" : "snapshot"}${repeatFlags(flags)}` };
  }
  return { next: await stepAfterGates(workspace, live), advisesCommit: true };
}

function stepToMend({ id, ci_refused }: GateResult, again: string): string {
  const hint = ci_refused
    ? `Mark ${id} "trusted" and "allow_in_ci" in the config`
    : `Fix ${id} ("rereview doctor" checks the set-up)`;
  return `${hint}, then run: ${again} ${shellWord(id)}`;
}

function tally(check: GateRunSummary): string {
  const outcomes = [...Map.groupBy(resultsOf(check), ({ outcome }) => outcome)]
    .map(([outcome, some]) => `${some.length} ${outcome}`).join(", ");
  const excused = countExcused(check.runs);
  return excused > 0 ? `${outcomes}; ${describeExcused(excused)}` : outcomes;
}
