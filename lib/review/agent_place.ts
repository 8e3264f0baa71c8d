// Where an agent that only reads runs: in a frozen checkout of the subject, or at the root of the live worktree.

import { openAgentCheckout } from "../agent/agent_checkout.ts";
import type { AgentClient } from "../agent/client.ts";
import type { Role } from "../config/settings.ts";
import { watchWorktree } from "../snapshot/touches.ts";
import { rereadSubject, type ReviewContext } from "./context.ts";

export interface AgentPlace extends Disposable {
  /** Undefined for the worktree. */
  root: string | undefined;
  /** The files that the agent does not find there as the subject has them. */
  withheld: readonly string[];
  /** Whether the files that the agent could see may have differed from the subject at any time. */
  wasDisturbed(): Promise<boolean>;
}

export async function placeFor(context: ReviewContext, client: AgentClient, role: Role): Promise<AgentPlace> {
  const { workspace, observation, live, state } = context;
  if (client.wantsCheckout(role) || workspace.source.kind !== "worktree") {
    const checkout = await openAgentCheckout(workspace, "reviewers", observation.live, {
      agent: client.agentFor(role),
      alsoHolding: state.target === null ? [] : live.content,
    });
    return {
      root: checkout.root,
      withheld: checkout.withheld,
      wasDisturbed: async () => (await checkout.tree.editedPaths()).length > 0,
      [Symbol.dispose]: () => checkout[Symbol.dispose](),
    };
  }
  const watch = await watchWorktree(workspace, observation.live);
  return {
    root: undefined,
    withheld: [],
    // The watch does not know of new files, or of edits from before it began.
    wasDisturbed: async () => (await watch.touched()).length > 0 || (await rereadSubject(context)).id !== live.id,
    [Symbol.dispose]: () => watch[Symbol.dispose](),
  };
}
