// Decides whether an agent may stop. Whatever it cannot judge lets the agent go, since holding it could mend nothing.

import { GUARD_MARK } from "../agent/hook_event.ts";
import { loadConfig, type LoadedConfig, USUAL_CONFIG } from "../config/load.ts";
import { digestValue } from "../digest.ts";
import { isAncestor } from "../git/history.ts";
import { ReviewContext } from "../review/context.ts";
import { lockReviews } from "../review/engine.ts";
import { describePlace } from "../evidence/finding_view.ts";
import { gateOf } from "../evidence/gate_findings.ts";
import { runGates } from "../review/run_gates.ts";
import { reviewStatus } from "../review/review_status.ts";
import { asLatestPass } from "../snapshot/follow.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { count, someOf } from "../wording.ts";

const FINDINGS_NAMED = 3;

/** Adopted rules run no command, so they need no approval. */
function approvalOf({ effective }: LoadedConfig): Promise<string> {
  return digestValue({ ...effective, rules: undefined });
}

/** What `enable --guard` stores in the git config, where no checkout can put it, and the commands that it approves. */
export async function approveConfig(root: string): Promise<{ approval: string; config: LoadedConfig }> {
  const config = await loadConfig(root);
  return { approval: await approvalOf(config), config };
}

export const NEEDS_APPROVAL =
  "The gate config has changed since it was approved, so the guard holds nobody. Read it, then run: rereview enable --guard";

export async function guardStatus(
  root: string,
  gitSettings: ReadonlyMap<string, string>,
): Promise<"off" | "on" | "unapproved"> {
  const approval = gitSettings.get("rereview.guard");
  if (!approval) return "off";
  return (await approveConfig(root).catch(() => undefined))?.approval === approval ? "on" : "unapproved";
}

export type GuardRuling = { hold: string } | { passed: true } | { letGo: string };

export async function judgeStop(
  workspace: Workspace,
  { hasReviewer, turnBase, signal }: { hasReviewer: boolean; turnBase: string | null; signal: AbortSignal },
): Promise<GuardRuling> {
  const approval = (await workspace.settings).get("rereview.guard");
  if (await guardStatus(workspace.repository.root, await workspace.settings) !== "on") {
    return { letGo: NEEDS_APPROVAL };
  }
  using _lock = await lockReviews(workspace);
  const { mode } = asLatestPass({ config: USUAL_CONFIG }, workspace.loops.readLoop());
  const { repository } = workspace;
  // What the agent committed in its turn is part of the change, also where there is no branch to measure it from.
  const startedAt = turnBase && repository.head && await isAncestor(repository, turnBase, repository.head)
    ? turnBase
    : undefined;
  const desk = await ReviewContext.open(workspace, { config: USUAL_CONFIG, mode, startedAt, target: null });
  // This is the very config that would run, so none can be swapped in after the check.
  if (await approvalOf(desk.config) !== approval) return { letGo: NEEDS_APPROVAL };
  if (desk.isEmpty) return { passed: true };
  const { status } = (await reviewStatus(workspace, desk.observation)).review;
  if (status === "clean") return { passed: true };
  if (status === "error" || status === "limit" || status === "stalled") {
    return { letGo: `The review of this content ended as ${status}, which only a person can mend` };
  }

  const check = await runGates(desk, { useCache: true, signal });
  workspace.saveCache();
  const broken = check.runs.find(({ result }) => result.outcome === "errored" && result.blocking)?.result;
  if (broken) return { letGo: `The gate ${broken.id} gave no verdict: ${broken.reason}` };
  const blocking = desk.readLedger().blocking();
  if (blocking.length > 0) {
    const named = blocking.slice(0, FINDINGS_NAMED).map((finding) =>
      `\n- ${finding.id} ${describePlace(finding) || gateOf(finding)}: ${JSON.stringify(finding.problem.slice(0, 160))}`
    );
    const gates = [...new Set(blocking.flatMap((finding) => gateOf(finding) ?? []))];
    const what = gates.length > 0
      ? `The gate ${someOf(gates, 3)} fails`
      : `${count(blocking.length, "blocking finding is", "blocking findings are")} open`;
    const needsReviewer = blocking.some((finding) => gateOf(finding) === undefined);
    return {
      hold: `${GUARD_MARK} ${what}. Fix it, then run \`rereview ${needsReviewer ? "review" : "gate"}\`.${
        named.join("")
      }`.replace(/(?<=\s)@/g, "\\@"),
    };
  }
  const isReviewed = hasReviewer || desk.state.coverage.length > 0;
  if (!isReviewed) return { passed: true };
  return {
    hold: `${GUARD_MARK} The content has changed since the last review. Run \`rereview review\`, and do what it says.`,
  };
}
