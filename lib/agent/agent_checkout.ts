// The checkout in which an agent runs. It has the base's versions of whatever configures an agent, so that a change
// cannot choose the model, the tools or the instructions that judge it. The change's versions appear only in the diff.

import { Checkout, type CheckoutContent, contentOf } from "../snapshot/checkout/checkout.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { configurationIn } from "./configuration_paths.ts";

/** `alsoHolding` are a target's files, which git may be ignoring. */
export async function openAgentCheckout(
  workspace: Workspace,
  purpose: "reviewers" | "producer",
  live: LiveChange,
  alsoHolding: CheckoutContent["files"] = [],
): Promise<Checkout> {
  const { commit, files } = contentOf(live);
  const versions = new Map([...files, ...alsoHolding].map(({ path, to }) => [path, to]));
  const isConfiguration = await configurationIn(workspace, live.base.commit);
  for (const path of [...versions.keys()].filter(isConfiguration)) {
    const state = live.paths.get(path);
    if (state) versions.set(path, state.base);
    else versions.delete(path);
  }
  return await Checkout.open(workspace, purpose, { commit, files: [...versions].map(([path, to]) => ({ path, to })) });
}
