// Turns the flags of `review`, `packet` and `submit` into requests to the library, and prints a review's result.

import { branchAcceptance } from "../accept/acceptance_summary.ts";
import { lacksNetwork } from "../agent/call.ts";
import type { AgentClient } from "../agent/client.ts";
import { EvidenceStore } from "../evidence/evidence_store.ts";
import type { GateChoice } from "../gate/foreign_code.ts";
import type { SubjectRequest } from "../review/context.ts";
import type { RunRequest } from "../review/drive_rounds.ts";
import type { ReviewRequest } from "../review/engine.ts";
import type { Commands } from "../review/outcome.ts";
import type { FinishedReview } from "../review/result.ts";
import { targetName } from "../review/target.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { shellWord } from "../wording.ts";
import { positive, text, toggle, type Values } from "./command.ts";
import { watchGates } from "./gate_progress.ts";
import { watchRounds } from "./round_progress.ts";
import type { OutputFlags, Session } from "./session.ts";
import {
  CHANGE_FLAGS,
  changeRequest,
  chosenWorkspace,
  GATES_FLAG,
  nextHere,
  refuseBoth,
  repeatFlags,
} from "./common_flags.ts";
import { asAutomaticFix } from "./tracking.ts";
import { acceptanceLine } from "./views/acceptance_state.ts";
import { REVIEW_EXITS, reviewLines } from "./views/review.ts";

export const SUBJECT_FLAGS = {
  spec: text("FILE", "What the change must do; the loop remembers it"),
  "no-spec": toggle("Forget the loop's spec"),
  intent: text("TEXT", "What the change is for, beside its commit messages; the loop remembers it"),
  target: text("PATH", "Review this file or folder as a whole, changed or not"),
  "max-rounds": positive("Allow this many rounds in all"),
  "no-cache": toggle("Reuse no earlier result"),
  restart: toggle("End the running loop; open findings stay"),
};

export const GATE_CHOICE_FLAGS = {
  ...GATES_FLAG,
  "no-gates": toggle("Leave the gates out. The best result is then partial"),
};

type SubjectValues = Partial<Values<typeof SUBJECT_FLAGS>> & Values<typeof CHANGE_FLAGS>;
type Flags = Readonly<Record<string, unknown>>;

export function subjectRequest(session: Session, { repository }: Workspace, flags: SubjectValues): SubjectRequest {
  refuseBoth(flags, "spec", "no-spec");
  let spec: SubjectRequest["spec"];
  if (flags.spec) spec = session.path(flags.spec);
  if (flags["no-spec"]) spec = null;
  const target = flags.target ? targetName(repository.root, session.path(flags.target)) : null;
  return { ...changeRequest(session, flags), target, spec, intent: flags.intent, restart: flags.restart };
}

export function commandsFor(flags: Flags): Commands {
  const revision = typeof flags.rev === "string" ? ` ${shellWord(flags.rev)}` : "";
  const subject = repeatFlags(flags, ["staged", "target", ...Object.keys(CHANGE_FLAGS)]);
  const gates = repeatFlags(flags, ["gates", "no-gates"]);
  // A real run leaves these with its loop, but a dry run stores nothing.
  const unstored = flags["dry-run"] ? repeatFlags(flags, ["spec", "no-spec", "intent", "no-cache", "restart"]) : "";
  const review = `rereview review${revision}${
    repeatFlags(flags, ["fix", "agent", "keep-going", "no-fail-fast"])
  }${subject}`;
  // A finding of the worktree is found under its loop's flags, and other content has to be named.
  const content = revision || flags.staged ? ["rev", "staged", "base"] : [];
  return {
    review: review + unstored + gates + repeatFlags(flags, ["skip"]),
    withGates: revision ? `${review} --gates` : review,
    packet: `rereview packet${repeatFlags(flags, ["rev"])}${subject}${gates}`,
    findings: (words) =>
      `rereview findings${words && ` ${words}`}${repeatFlags(flags, [...content, "repo", "cache-dir"])}`,
  };
}

export function gateChoice({ ask }: Session, flags: Values<typeof GATE_CHOICE_FLAGS>): GateChoice {
  refuseBoth(flags, "gates", "no-gates");
  return flags.gates || flags["no-gates"] ? { runGates: flags.gates } : { ask };
}

/** The evidence, as seen from the content that the flags name. */
export async function evidenceAbout(
  session: Session,
  worktree: EvidenceStore,
  flags: Parameters<typeof chosenWorkspace>[2] & { target?: string },
): Promise<EvidenceStore> {
  refuseBoth(flags, "target", "rev");
  refuseBoth(flags, "target", "staged");
  const workspace = await chosenWorkspace(session, worktree.workspace, flags);
  return workspace === worktree.workspace ? worktree : new EvidenceStore(workspace, worktree.worktree);
}

/** A run of rounds that only reports. */
export function runRequest(session: Session, workspace: Workspace, client: AgentClient): RunRequest {
  return {
    client,
    signal: client.options.signal,
    offline: lacksNetwork(session.env),
    fix: false,
    approveFix: false,
    aroundFix: (work) => asAutomaticFix(session, workspace, work),
    onGateStart: watchGates(session.activity, client.options.signal),
    watcher: watchRounds(session.activity),
  };
}

export function reviewRequest(subject: SubjectRequest, run: RunRequest, commands: Commands): ReviewRequest {
  return { ...subject, ...run, commands, only: [], keepGoing: false, useCache: true };
}

/** Returns the exit code. A clean review is not acceptance, so work that has yet to pass is not told to commit. */
export async function printReview(
  session: Session,
  flags: OutputFlags & Flags,
  { evidence, result, live }: FinishedReview & { evidence: EvidenceStore },
): Promise<number> {
  const isClean = result.status === "clean";
  const acceptance = result.target === null && result.status !== "empty"
    ? await branchAcceptance(evidence, live)
    : undefined;
  const isShown = acceptance?.isOutstanding && (isClean || acceptance.summary.verdict !== null);
  const outstanding = isShown ? acceptance.summary : undefined;
  // No dismissal gets past a FAIL, so the way on from open findings is then the acceptance's own.
  const comesNext = isClean || (result.status === "findings" && outstanding?.verdict === "FAIL");
  const next = outstanding && comesNext ? nextHere(outstanding.next, flags) : result.next;
  const lines = () => outstanding ? [...reviewLines(result), acceptanceLine(outstanding)] : reviewLines(result);
  session.print(flags, { json: { ...result, next }, text: lines });
  return REVIEW_EXITS[result.status];
}
