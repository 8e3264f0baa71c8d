import { canonicalJson } from "../../digest.ts";
import { type GateStatus, gateStatuses } from "../../gate/gate_status.ts";
import { reviewStatus } from "../../review/review_status.ts";
import { commitStep, extentOf, NOTHING_CHANGED, warningsOf } from "../../snapshot/describe.ts";
import { followLoop } from "../../snapshot/follow.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import { guardStatus, NEEDS_APPROVAL } from "../../guard/judge_stop.ts";
import { isEnabled, trackingStatus } from "../../track/tracking_status.ts";
import { someOf } from "../../wording.ts";
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, JSON_FLAG, openWorkspace } from "../shared_flags.ts";
import type { Line } from "../terminal.ts";
import { heading } from "../views/change.ts";
import { OUTCOME_COLOURS } from "../views/gates.ts";
import { standingLines } from "../views/review.ts";
import { trackingLines } from "../views/tracking.ts";

export default command({
  brief: "Show where the loop and tracking stand, and what to do next",
  description: "It runs no gate and takes no pass.",
  flags: { ...CHANGE_FLAGS, ...JSON_FLAG },
  async run(session, flags) {
    const workspace = await openWorkspace(session, flags);
    const observation = await followLoop(workspace, changeRequest(session, flags));
    const { live, loop, last } = observation;
    workspace.saveCache();
    const gates = await gateStatuses(observation);
    const changed = last ? (await changesSince(workspace.repository, last, live)).paths : [];
    const { config } = observation;
    const sameRules = last?.config_hash === config.hash &&
      canonicalJson(last.rule_hashes) === canonicalJson(config.ruleHashes);
    const fresh = last ? last.snapshot_id === live.id && sameRules : null;
    const { review, warnings, next } = await reviewStatus(workspace, observation);
    const enabled = isEnabled(await workspace.settings);
    const tracking = await trackingStatus(workspace.repository, { home: session.home, enabled, warnings });
    const guard = await guardStatus(workspace.repository.root, await workspace.settings);
    if (guard === "unapproved") warnings.push(NEEDS_APPROVAL);
    const json = {
      branch: workspace.repository.branch,
      snapshot_id: live.id,
      mode: live.mode.id,
      ...extentOf(live),
      pass: loop?.pass ?? null,
      pass_snapshot_id: last?.snapshot_id ?? null,
      fresh,
      changed_since_last_pass: changed,
      gates,
      review,
      tracking,
      guard,
      warnings: [...warningsOf(observation), ...warnings],
      next: live.content.length === 0
        ? NOTHING_CHANGED
        : next ?? (fresh ? nextForGates(gates, live) : "rereview snapshot"),
    };
    const standing = !loop
      ? "No pass yet"
      : fresh
      ? `Pass ${loop.pass} is up to date`
      : `Pass ${loop.pass} is stale: ${
        someOf(changed) || (sameRules ? "the base or the index" : "the config or a rule file")
      } changed`;
    const text = (): Line[] => [
      ...heading(`On ${json.branch ?? "a detached HEAD"}`, json),
      standing,
      ...gates.map(({ id, outcome }): Line => [[OUTCOME_COLOURS[outcome], outcome.padEnd(8)], id]),
      ...standingLines(review),
      ...trackingLines(tracking),
    ];
    session.print(flags, { json, text });
    return EXIT.done;
  },
});

function nextForGates(gates: readonly GateStatus[], live: LiveChange): string {
  if (gates.some(({ outcome }) => outcome === "failed")) return "Fix what failed, then run: rereview gate";
  return gates.some(({ open }) => open)
    ? "rereview gate"
    : `Read the change with "rereview diff", then ${commitStep(live)}`;
}
