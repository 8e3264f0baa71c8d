// What commands share to reach tracking: the agents' folders, the worktree's chain, and the marking of automatic fixes.

import { type AgentFolders, agentFolders } from "../agent/hook_settings.ts";
import type { AgentName } from "../config/settings.ts";
import { Failure, reasonOf } from "../failure.ts";
import type { OpenRepository } from "../snapshot/open_repository.ts";
import type { OpenChain } from "../track/chain/open_chain.ts";
import { isEnabled } from "../track/tracking_status.ts";
import { userSettings } from "./agents.ts";
import type { Session } from "./session.ts";

export function foldersOf(session: Session, agent: AgentName): AgentFolders {
  const { user, env } = session;
  if (!user) throw new Failure("usage", "There is no home folder, so no agent has settings", "Set HOME");
  return agentFolders(agent, { user, env, claudeDir: userSettings(session).values.claude_dir });
}

export async function openTrackedChain(session: Session, repo: string | undefined): Promise<OpenChain> {
  const opened = await session.openRepository(repo);
  if (!isEnabled(await opened.settings)) {
    throw new Failure("usage", "Tracking is off in this repository", "rereview enable");
  }
  const { OpenChain } = await import("../track/chain/open_chain.ts");
  const open = await OpenChain.open(session.requireHome(), opened);
  session.warn(open.warnings);
  return open;
}

/** Tells the chain that what `work` edits is rereview's own doing. Tracking never stops a review. */
export async function asAutomaticFix<T>(
  session: Session,
  { repository, settings }: OpenRepository,
  work: () => Promise<T>,
): Promise<T> {
  const { home } = session;
  if (!home || !isEnabled(await settings)) return await work();
  // A review with tracking off loads none of its code.
  const { OpenChain } = await import("../track/chain/open_chain.ts");
  const { catchUp } = await import("../track/chain/turns.ts");
  const snapshot = async (edge: "start" | "end") => {
    try {
      using open = await OpenChain.open(home, { repository, settings });
      session.warn(open.warnings);
      // A hook that ran during the fix has cleared the flag, and the edits since are still the fix's.
      if (edge === "end") open.chain.fixing = true;
      await catchUp(open);
      open.chain.fixing = edge === "start";
      await open.save();
    } catch (error) {
      session.warn([`Tracking has missed this fix: ${reasonOf(error)}`]);
    }
  };
  await snapshot("start");
  try {
    return await work();
  } finally {
    await snapshot("end");
  }
}
