// The checkout in which an agent runs. It has the base's versions of whatever configures an agent, so that a change
// cannot choose the model, the tools or the instructions that judge it. The change's versions appear only in the diff.

import { Checkout, type CheckoutContent, contentOf } from "../snapshot/checkout/checkout.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { AGENT_INSTRUCTION_FILES, AGENT_REPOSITORY_FOLDERS } from "./built_in.ts";

const CONFIGURING_NAMES = new Set(
  [...AGENT_INSTRUCTION_FILES, ...AGENT_REPOSITORY_FOLDERS].map((name) => name.toLowerCase()),
);

/** At any depth, and in any letter case, since a file system may ignore case. */
export function configuresAgents(path: string): boolean {
  return path.toLowerCase().split("/").some((name) => CONFIGURING_NAMES.has(name));
}

/** `alsoHolding` are a target's files, which git may be ignoring. */
export function openAgentCheckout(
  workspace: Workspace,
  purpose: "reviewers" | "producer",
  live: LiveChange,
  alsoHolding: CheckoutContent["files"] = [],
): Promise<Checkout> {
  const { commit, files } = contentOf(live);
  const versions = new Map([...files, ...alsoHolding].map(({ path, to }) => [path, to]));
  for (const path of [...versions.keys()].filter(configuresAgents)) {
    const state = live.paths.get(path);
    if (state) versions.set(path, state.base);
    else versions.delete(path);
  }
  return Checkout.open(workspace, purpose, { commit, files: [...versions].map(([path, to]) => ({ path, to })) });
}
