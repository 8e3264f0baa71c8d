// `rereview status`: where the loop, the review, the acceptance and tracking stand. It writes nothing.

import { type BranchAcceptance, branchAcceptance } from "../../accept/acceptance_summary.ts";
import { canonicalJson } from "../../digest.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { type GateStatus, gateStatuses } from "../../gate/gate_status.ts";
import type { Repository } from "../../git/repository.ts";
import { guardScope, guardStatus, needsApproval } from "../../guard/approval.ts";
import { READ_THE_CHANGE, stepAfterGates, stepWithNoChange } from "../../review/next_step.ts";
import { type ReviewStatus, reviewStatus } from "../../review/review_status.ts";
import { extentOf, warningsOf } from "../../snapshot/describe.ts";
import { followLoop } from "../../snapshot/follow.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { isEnabled, trackingStatus } from "../../track/tracking_status.ts";
import { someOf } from "../../wording.ts";
import { command } from "../command.ts";
import { commandsFor, evidenceAbout } from "../review_request.ts";
import { EXIT, type Session } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, CONTENT_FLAGS, JSON_FLAG, nextHere, openWorkspace } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { acceptanceLine } from "../views/acceptance_state.ts";
import { heading } from "../views/change.ts";
import { OUTCOME_COLOURS } from "../views/gates.ts";
import { reviewStatusLines } from "../views/review.ts";
import { trackingLines } from "../views/tracking.ts";

export default command({
  brief: "Show where the loop and tracking stand, and what to do next",
  description: "It runs no gate and takes no snapshot.",
  flags: { ...CONTENT_FLAGS, ...CHANGE_FLAGS, ...JSON_FLAG },
  async run(session, flags) {
    const ofWorktree = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const evidence = await evidenceAbout(session, ofWorktree, flags);
    const { workspace } = evidence;
    const { repository } = workspace;
    const observation = await followLoop(workspace, changeRequest(session, flags));
    const { live, loop, last, config, ended } = observation;
    const isFrozen = workspace.source.kind !== "worktree";
    const commands = commandsFor(isFrozen ? flags : {});
    const gates = await gateStatuses(observation);
    const changed = last ? (await changesSince(repository, last, live)).paths : [];
    const sameRules = last?.config_hash === config.hash &&
      canonicalJson(last.rule_hashes) === canonicalJson(config.ruleHashes);
    const fresh = last ? last.snapshot_id === live.id && sameRules : null;
    const { review, warnings, next: nextForReview } = await reviewStatus(evidence, observation, commands);
    const acceptance = await branchAcceptance(evidence, live);
    const settings = await workspace.settings;
    const tracking = await trackingStatus(repository, { home: session.home, enabled: isEnabled(settings), warnings });
    const guard = await guardStatus(repository.root, settings);
    if (guard === "unapproved") warnings.push(needsApproval(settings));

    const nextWithoutReview = async () =>
      fresh || loop?.implicit ? await nextForGates(workspace, live, gates) : "rereview snapshot";
    let next = nextForReview ?? (isFrozen ? commands.review : await nextWithoutReview());
    // That review's next step was to name an agent.
    if (review.status === "gates-passed" && await hasReviewer(session, repository)) next = commands.review;
    if (acceptance && comesNext(acceptance, review, next)) next = nextHere(acceptance.summary.next, flags);
    else if (live.content.length === 0) next = stepWithNoChange(workspace);
    const json = {
      branch: repository.branch,
      snapshot_id: live.id,
      mode: live.mode.id,
      ...extentOf(live),
      pass: loop?.pass ?? null,
      last_loop_ended: ended ?? null,
      pass_snapshot_id: last?.snapshot_id ?? null,
      fresh,
      changed_since_last_pass: changed,
      gates,
      review,
      acceptance: acceptance?.summary ?? null,
      tracking,
      guard,
      guard_scope: guardScope(settings),
      warnings: [...new Set([...warningsOf(observation), ...warnings, ...evidence.warnings])],
      next,
    };
    const whatChanged = someOf(changed) || (sameRules ? "the base or the index" : "the config or a rule file");
    const text = () => {
      const lines: Line[] = heading(
        flags.rev ?? `${flags.staged ? "Staged on" : "On"} ${json.branch ?? "a detached HEAD"}`,
        json,
      );
      if (!loop) lines.push(ended ? `No snapshot yet. The last loop is over: ${ended}` : "No snapshot yet");
      else {lines.push(
          fresh ? `Snapshot ${loop.pass} is up to date` : `Snapshot ${loop.pass} is stale: ${whatChanged} changed`,
        );}
      for (const { id, outcome } of gates) lines.push([[OUTCOME_COLOURS[outcome], outcome.padEnd(8)], id]);
      lines.push(...reviewStatusLines(review));
      if (acceptance) lines.push(acceptanceLine(acceptance.summary));
      return [...lines, ...trackingLines(tracking)];
    };
    session.print(flags, { json, text });
    return EXIT.done;
  },
});

async function hasReviewer(session: Session, repository: Repository): Promise<boolean> {
  const { openAgentClient } = await import("../agents.ts");
  return openAgentClient(session, repository, {}).agentFor("reviewer") !== undefined;
}

/** A verdict on this content has the last word, unless the loop has found more since. Without one, the loop goes first. */
function comesNext({ summary, isOutstanding }: BranchAcceptance, review: ReviewStatus, nextForLoop: string): boolean {
  if (summary.verdict === "PASS") return review.blocking_findings.length === 0 && review.status !== "stalled";
  const isLoopDone = review.status === "clean" || nextForLoop.startsWith(READ_THE_CHANGE);
  return isOutstanding && (summary.verdict !== null || isLoopDone);
}

async function nextForGates(workspace: Workspace, live: LiveChange, gates: readonly GateStatus[]): Promise<string> {
  if (gates.some(({ outcome }) => outcome === "failed")) return "Fix what failed, then run: rereview gate";
  return gates.some(({ open }) => open) ? "rereview gate" : await stepAfterGates(workspace, live);
}
