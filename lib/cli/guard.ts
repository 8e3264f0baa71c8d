// The guard's part of the stop hook: judges the stop, counts the holds, and tells the agent or the user.

import { GUARD_MARK, type HookEvent } from "../agent/hook_event.ts";
import { describeFailure, Failure, reasonOf } from "../failure.ts";
import { operationInProgress } from "../git/operation.ts";
import type { AgentSession } from "../store/formats/chain.ts";
import { Redactor } from "../store/redaction.ts";
import type { OpenRepository } from "../snapshot/open_repository.ts";
import { Workspace } from "../snapshot/workspace.ts";
import { OpenChain } from "../track/chain/open_chain.ts";
import { guardStatus, needsApproval } from "../guard/approval.ts";
import { judgeStop, type StopDecision } from "../guard/judge_stop.ts";
import { log } from "../track/log.ts";
import { catchUp } from "../track/chain/turns.ts";
import { openAgentClient, userSettings } from "./agents.ts";
import { catchInterruption } from "./interruption.ts";
import type { Session } from "./session.ts";

interface Stop {
  home: string;
  opened: OpenRepository;
  /** Any event that ends a turn. Only a stop can be held. */
  event: HookEvent;
  stopping: AgentSession;
}

/** The one case in which a hook prints: a single line, with no key that Codex does not know. */
export async function guardStop(session: Session, stop: Stop): Promise<void> {
  const { home, opened, event, stopping } = stop;
  const { root } = opened.repository;
  const print = (reply: object) => session.out.write(`${JSON.stringify(reply)}\n`);
  // Every way of letting work go comes back here, a failure included, so that none goes unlogged.
  const decision = await decide(session, stop).catch((error): StopDecision => ({
    letGo: error instanceof Failure ? describeFailure(error) : reasonOf(error),
  }));
  if ("hold" in decision) return print({ decision: "block", reason: decision.hold });
  if ("letGo" in decision) {
    log(home, "guard", new Redactor(session.env).text(`${root}, session ${stopping.id}: ${decision.letGo}`));
  }
  const settings = await opened.settings;
  if (event.kind === "stop" && await guardStatus(root, settings) === "unapproved") {
    print({ systemMessage: `${GUARD_MARK} ${needsApproval(settings)}` });
  }
}

async function decide(session: Session, { home, opened, event, stopping }: Stop): Promise<StopDecision> {
  // No snapshot is taken during these, so nothing shows whether the turn changed anything.
  const operation = operationInProgress(opened.repository);
  if (!stopping.changed && operation) return { letGo: `A ${operation} has stopped half-way` };
  if (!stopping.changed && stopping.head !== opened.repository.head) {
    return { letGo: "No edit was seen, but HEAD has moved, as it does in a merge or a rebase" };
  }
  if (!stopping.changed) return { passed: true };
  if (event.kind !== "stop") return { letGo: "The turn was cut off, or ended in another folder" };
  if (event.background) return { letGo: "A background task is still running" };
  // With no id, its holds could not be told from another session's.
  if (!stopping.id) return { letGo: "The stop names no session" };
  if (stopping.in_doubt && !stopping.wrote) return { letGo: "Nothing shows that this session made the change" };
  const fresh = { ...opened, status: undefined };
  using interruption = catchInterruption();
  const hasReviewer = openAgentClient(session, opened.repository, {}).agentFor("reviewer") !== undefined;
  let decision = await judgeStop(await Workspace.open(fresh, { home }), {
    hasReviewer,
    turnBase: stopping.head,
    signal: interruption.signal,
  });

  using open = await OpenChain.open(home, fresh);
  // A gate may have formatted something.
  open.chain.fixing = !open.chain.sessions.some(({ turn }) => turn);
  await catchUp(open);
  const own = open.chain.sessions.find(({ id, agent }) => id === stopping.id && agent === stopping.agent);
  if ("hold" in decision) {
    // Without a count of its holds, holding it could go on for ever.
    if (!own) decision = { letGo: "The session is no longer tracked" };
    else if (interruption.signal.aborted) decision = { letGo: "The guard was interrupted" };
    else if (own.holds >= userSettings(session).values.guard_holds) {
      decision = { letGo: `Let it stop, after holding it ${own.holds} times` };
    }
  }
  if (own && "hold" in decision) {
    own.holds++;
    own.turn = { id: event.turnId, actor: "auto_fix", step: open.chain.step };
  } else if (own) {
    own.changed = false;
    if ("passed" in decision) own.holds = 0;
  }
  await open.save();
  return decision;
}
