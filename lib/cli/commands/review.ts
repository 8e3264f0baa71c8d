// `rereview review`: reviews the live change, and with --fix has it repaired. Also --undo and --dry-run.

import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { Failure } from "../../failure.ts";
import { lockReviews } from "../../review/drive_rounds.ts";
import { review, type ReviewRequest } from "../../review/engine.ts";
import { mayAwaitConsent } from "../../review/fix/consent.ts";
import { undoFix } from "../../review/fix/undo.ts";
import { stepWithNoChange } from "../../review/next_step.ts";
import { type PlannedCall, preview } from "../../review/preview.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { count, someOf } from "../../wording.ts";
import { offerAgent } from "../agent_offer.ts";
import { AGENT_FLAG, openAgentClient, refuseFixWithNoAgent, refuseInsideCall } from "../agents.ts";
import { command, hidden, repeated, toggle } from "../command.ts";
import { SHORTER_RUN_FLAGS, shorterRun } from "../gate_progress.ts";
import { catchInterruption } from "../interruption.ts";
import {
  commandsFor,
  evidenceAbout,
  GATE_CHOICE_FLAGS,
  gateChoice,
  printReview,
  reviewRequest,
  runRequest,
  SUBJECT_FLAGS,
  subjectRequest,
} from "../review_request.ts";
import { EXIT, nextLine, type OutputFlags, type Session } from "../session.ts";
import { CHANGE_FLAGS, CONTENT_FLAGS, JSON_FLAG, openWorkspace, withoutMovingBase } from "../common_flags.ts";
import { asAutomaticFix } from "../tracking.ts";
import { heading } from "../views/change.ts";

export default command({
  brief: "Review your change, a revision or the index: the gates, then the reviewers",
  description: "Exit 0: clean, or the gates pass and no agent is configured. 1: findings are open. " +
    "3: clean, but changed since. 4: could not judge.",
  positional: { placeholder: "REV", brief: "A commit, a branch, A..B or REV^! (default: the worktree)", maximum: 1 },
  flags: {
    fix: toggle("Hand the findings to the agent, and review again until it is clean"),
    only: repeated("ID", "With --fix: fix only this finding"),
    undo: toggle("Put back the files that the last --fix changed"),
    force: toggle("With --undo: also take back later edits to those files, keeping copies"),
    "approve-fix": toggle("Keep or apply a fix that needed a person's consent"),
    "keep-going": toggle("Call the reviewers even when a gate fails"),
    "dry-run": toggle("List the calls that it would make"),
    staged: CONTENT_FLAGS.staged,
    rev: hidden(CONTENT_FLAGS.rev),
    ...SHORTER_RUN_FLAGS,
    ...GATE_CHOICE_FLAGS,
    ...AGENT_FLAG,
    ...SUBJECT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, given, [revision]) {
    const flags = { ...given, rev: revision ?? given.rev };
    refuseInsideCall(session);
    if (flags.only && !flags.fix) throw new Failure("usage", "--only picks the findings for --fix", "Add --fix");
    if (flags.undo && (flags.fix || flags["dry-run"])) {
      throw new Failure("usage", "--undo does not go with --fix or --dry-run", "rereview review --undo");
    }
    if (flags.fix || flags.undo) requireWorktree(flags.fix ? "--fix" : "--undo", flags);
    const ofWorktree = await openEvidence(await openWorkspace(session, flags, { readOnly: flags["dry-run"] }));
    if (!flags.agent && !flags.undo && !flags["dry-run"]) await offerAgent(session, flags);
    const evidence = await evidenceAbout(session, ofWorktree, flags);
    const { workspace } = evidence;
    using _lock = await lockReviews(workspace, session.progress);
    if (flags.undo) return await asAutomaticFix(session, workspace, () => undo(session, workspace, flags));

    using interruption = catchInterruption();
    const client = openAgentClient(session, workspace.repository, { agent: flags.agent, signal: interruption.signal });
    if (flags.fix) refuseFixWithNoAgent(client);
    const commands = commandsFor(flags["dry-run"] ? flags : withoutMovingBase(flags));
    const request: ReviewRequest = {
      ...reviewRequest(subjectRequest(session, workspace, flags), runRequest(session, workspace, client), commands),
      ...gateChoice(session, flags),
      ...shorterRun(session, flags),
      askToGoOn: flags.json ? undefined : session.ask,
      readOnly: flags["dry-run"],
      fix: flags.fix,
      only: flags.only?.flatMap((ids) => ids.split(",")) ?? [],
      keepGoing: flags["keep-going"],
      useCache: !flags["no-cache"],
      approveFix: flags["approve-fix"],
      maxRounds: flags["max-rounds"],
    };
    if (flags["dry-run"]) return await dryRun(session, evidence, { request, flags });
    const approvesNothing = request.approveFix && !mayAwaitConsent(workspace);
    const finished = await review(evidence, request);
    if (approvesNothing) finished.result.warnings.push("No fix awaited consent here, so there was nothing to approve");
    const interruptedCode = interruption.exitCode();
    if (interruptedCode === undefined) return await printReview(session, flags, { ...finished, evidence });
    session.activity.finish();
    session.err.lines(["Interrupted: what had finished is kept", nextLine(commands.review)]);
    return interruptedCode;
  },
});

function requireWorktree(flag: "--fix" | "--undo", { rev, staged }: { rev?: string; staged: boolean }): void {
  if (rev === undefined && !staged) return;
  const problem = `--fix and --undo edit files, so they need the worktree, and not ${
    staged ? "the index" : "a revision"
  }`;
  const wayOut = staged ? "Leave --staged out" : "Check the revision out";
  throw new Failure("usage", problem, `${wayOut}, then run: rereview review ${flag}`);
}

async function undo(session: Session, workspace: Workspace, flags: OutputFlags & { force: boolean }): Promise<number> {
  const undone = await undoFix(workspace, flags);
  const lines = [`Restored: ${someOf(undone.restored, 20) || "nothing"}`];
  if (undone.removed.length > 0) lines.push(`Removed: ${someOf(undone.removed, 20)}`);
  lines.push(`What was replaced is kept in ${undone.replaced_copies}`);
  session.print(flags, { json: { ...undone, next: "rereview review" }, text: () => lines });
  return EXIT.done;
}

async function dryRun(
  session: Session,
  evidence: EvidenceStore,
  { request, flags }: { request: ReviewRequest; flags: OutputFlags },
): Promise<number> {
  const plan = await preview(evidence, request);
  const text = () => [
    ...heading("Dry run", plan),
    `Gates: ${plan.planned_gates.join(", ") || "none"}`,
    `It would make ${count(plan.calls.length, "call")} in its first round${plan.calls.length > 0 ? ":" : ""}`,
    ...plan.calls.map(describeCall),
  ];
  const hasChange = plan.file_count > 0;
  session.print(flags, {
    json: {
      ...plan,
      dry_run: true,
      next: hasChange ? request.commands.review : stepWithNoChange(evidence.workspace),
    },
    text,
  });
  return hasChange ? EXIT.done : EXIT.broken;
}

function describeCall({ role, subject, agent, files, prompt_bytes: bytes }: PlannedCall): string {
  const size = bytes === null ? "" : `, ${count(files.length, "file")}, ${bytes} bytes`;
  return `    ${role} ${subject}: ${agent}${size}`;
}
