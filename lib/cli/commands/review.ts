import { Failure } from "../../failure.ts";
import { lockReviews, review, type ReviewRequest } from "../../review/engine.ts";
import { preview } from "../../review/preview.ts";
import type { AroundFix } from "../../review/fix/repair.ts";
import { undoFix } from "../../review/fix/undo.ts";
import { NOTHING_CHANGED } from "../../snapshot/describe.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { count, someOf } from "../../wording.ts";
import { AGENT_FLAG, openAgentClient, refuseInsideCall } from "../agents.ts";
import { command, repeated, toggle } from "../command.ts";
import { catchInterruption } from "../interruption.ts";
import { commandsFor, reviewRequest, SUBJECT_FLAGS, subjectRequest } from "../review_request.ts";
import { EXIT, nextLine, type OutputFlags, type Session } from "../session.ts";
import { CHANGE_FLAGS, JSON_FLAG, openWorkspace } from "../shared_flags.ts";
import { asAutomaticFix } from "../tracking.ts";
import { heading } from "../views/change.ts";
import { printReview } from "../views/review.ts";

export default command({
  brief: "Review the live change: a fresh snapshot, the gates, then the reviewers",
  description: "Exit 0: clean, or the gates pass and no agent is configured. 1: findings are open. 4: could not judge.",
  flags: {
    fix: toggle("Hand the findings to the agent, and review again until it is clean"),
    only: repeated("ID", "With --fix: repair just this finding"),
    undo: toggle("Put back the files that the last --fix changed"),
    force: toggle("With --undo: also take back later edits to those files, keeping copies"),
    "approve-fix": toggle("Keep a fix that needed a person's consent"),
    "keep-going": toggle("Call the reviewers even when a gate fails"),
    "dry-run": toggle("List the calls that it would make"),
    ...AGENT_FLAG,
    ...SUBJECT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    if (flags.only && !flags.fix) throw new Failure("usage", "--only picks what --fix repairs", "Add --fix");
    if (flags.undo && (flags.fix || flags["dry-run"])) {
      throw new Failure("usage", "--undo does not go with --fix or --dry-run", "rereview review --undo");
    }
    const workspace = await openWorkspace(session, flags);
    using _lock = flags["dry-run"] ? undefined : await lockReviews(workspace, session.progress);
    const aroundFix: AroundFix = (work) => asAutomaticFix(session, workspace, work);
    if (flags.undo) return await aroundFix(() => undo(session, workspace, flags));

    using interruption = catchInterruption();
    const client = openAgentClient(session, workspace.repository, { agent: flags.agent, signal: interruption.signal });
    if (flags.fix && !client.agentFor("producer")) {
      throw new Failure("usage", "--fix needs an agent, and none is configured", "rereview config set agent claude");
    }
    const commands = commandsFor(flags);
    const request: ReviewRequest = {
      ...reviewRequest(session, subjectRequest(session, workspace, flags), { client, commands }),
      fix: flags.fix,
      aroundFix,
      only: flags.only?.flatMap((ids) => ids.split(",")) ?? [],
      keepGoing: flags["keep-going"],
      useCache: !flags["no-cache"],
      approveFix: flags["approve-fix"],
      maxRounds: flags["max-rounds"],
    };
    if (flags["dry-run"]) return await dryRun(session, workspace, { request, flags });
    const result = await review(workspace, request);
    if (!interruption.signal.aborted) return printReview(session, flags, result);
    session.err.lines(["Interrupted: what had finished is kept", nextLine(commands.review)]);
    return interruption.exitCode()!;
  },
});

async function undo(session: Session, workspace: Workspace, flags: OutputFlags & { force: boolean }): Promise<number> {
  const undone = await undoFix(workspace, flags);
  const text = () => [
    `Restored: ${someOf(undone.restored, 20) || "nothing"}`,
    ...undone.removed.length ? [`Removed: ${someOf(undone.removed, 20)}`] : [],
    `What was replaced is kept in ${undone.replaced_copies}`,
  ];
  session.print(flags, { json: { ...undone, next: "rereview review" }, text });
  return EXIT.done;
}

async function dryRun(
  session: Session,
  workspace: Workspace,
  { request, flags }: { request: ReviewRequest; flags: OutputFlags },
): Promise<number> {
  const plan = await preview(workspace, request);
  const text = () => [
    ...heading("Dry run", plan),
    `Gates: ${plan.planned_gates.join(", ") || "none"}`,
    `It would make ${count(plan.calls.length, "call")} in its first round${plan.calls.length ? ":" : ""}`,
    ...plan.calls.map(({ role, subject, agent, files, prompt_bytes: bytes }) =>
      `    ${role} ${subject}: ${agent}${bytes === null ? "" : `, ${count(files.length, "file")}, ${bytes} bytes`}`
    ),
  ];
  const next = plan.file_count ? request.commands.review : NOTHING_CHANGED;
  session.print(flags, { json: { ...plan, dry_run: true, next }, text });
  return plan.file_count ? EXIT.done : EXIT.broken;
}
