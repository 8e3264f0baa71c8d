// The guard's part of the stop hook: judges the stop, counts the holds, and tells the agent.

import type { HookEvent } from "../agent/hook_event.ts";
import type { AgentSession } from "../store/formats/chain.ts";
import type { OpenRepository } from "../snapshot/open_repository.ts";
import { Workspace } from "../snapshot/workspace.ts";
import { OpenChain } from "../track/chain/open_chain.ts";
import { judgeStop } from "../guard/judge_stop.ts";
import { log } from "../track/log.ts";
import { catchUp } from "../track/chain/turns.ts";
import { openAgentClient, userSettings } from "./agents.ts";
import { catchInterruption } from "./interruption.ts";
import type { Session } from "./session.ts";

/** The one case in which a hook prints: a single line, with no key that Codex does not know. */
export async function guardStop(
  session: Session,
  { home, opened, event, stopping }: { home: string; opened: OpenRepository; event: HookEvent; stopping: AgentSession },
): Promise<void> {
  if (!stopping.changed || event.background) return;
  // With no id, its holds could not be told from another session's.
  if (!stopping.id) return log(home, "guard", "The stop names no session");
  if (stopping.in_doubt && !stopping.wrote) {
    return log(home, "guard", `Nothing shows that the session ${stopping.id} made the change`);
  }
  const fresh = { ...opened, status: undefined };
  using interruption = catchInterruption();
  const hasReviewer = openAgentClient(session, opened.repository, {}).agentFor("reviewer") !== undefined;
  const decision = await judgeStop(await Workspace.open(fresh, { home }), {
    hasReviewer,
    turnBase: stopping.head,
    signal: interruption.signal,
  });
  if ("letGo" in decision) log(home, "guard", decision.letGo);

  using open = await OpenChain.open(home, fresh);
  // A gate may have formatted something.
  open.chain.fixing = !open.chain.sessions.some(({ turn }) => turn);
  await catchUp(open);
  const own = open.chain.sessions.find(({ id, agent }) => id === stopping.id && agent === stopping.agent);
  // A session that is no longer in the chain has no count of holds, so holding it could go on for ever.
  if (!own) return await open.save();
  const mayHold = own.holds < userSettings(session).values.guard_holds && !interruption.signal.aborted;
  if ("hold" in decision && mayHold) {
    own.holds++;
    own.turn = { id: event.turnId, actor: "auto_fix", step: open.chain.step };
    await open.save();
    session.out.write(`${JSON.stringify({ decision: "block", reason: decision.hold })}\n`);
    return;
  }
  own.changed = false;
  if ("passed" in decision) own.holds = 0;
  await open.save();
  if ("hold" in decision) log(home, "guard", `Let the session ${own.id} stop, after holding it ${own.holds} times`);
}
