// The policy of the everyday loop, as the user's config and choice of agent make it.

import type { AgentClient } from "../agent/client.ts";
import { type Policy, SELF } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import type { Observation } from "../snapshot/observe.ts";

/** Takes anyone's word, and knows no reviewer. It is enough to say which findings are open. */
export function basicPolicy({ worktree }: EvidenceStore, { loop, config }: Observation): Policy {
  return {
    worktree,
    loop: loop?.id ?? null,
    blockAt: config.values.review.block_severity,
    reviewers: [],
    counts: () => true,
    readAfter: 0,
    acceptance: null,
  };
}

/** Whose reading counts. A self-review does not stand in for an agent that was named for this very run. */
export function acceptedAgents({ client, offline }: { client: AgentClient; offline: boolean }): Policy["counts"] {
  const identity = client.identity("reviewer");
  return (_role, by) =>
    identity === undefined || by === identity || (by === SELF && (offline || !client.options.named));
}
