// The checkout in which an agent runs. It has the base's versions of whatever configures an agent, so that a change
// cannot choose the model, the tools or the instructions that judge it. The change's versions appear only in the diff.

import type { AgentChoice } from "../config/settings.ts";
import { sameVersion } from "../git/version.ts";
import { Checkout, type CheckoutContent, contentOf } from "../snapshot/checkout/checkout.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { definitionOf } from "./built_in.ts";
import { configurationIn } from "./configuration_paths.ts";
import { pathsKeptOut } from "./kept_out.ts";

export type AgentCheckout = Checkout & {
  /** The subject's files that it lacks, or of which it holds another version. */
  withheld: string[];
};

/** `alsoHolding` are a target's files, which git may be ignoring. */
export async function openAgentCheckout(
  workspace: Workspace,
  purpose: "reviewers" | "producer",
  live: LiveChange,
  { agent, alsoHolding = [] }: { agent?: AgentChoice; alsoHolding?: CheckoutContent["files"] } = {},
): Promise<AgentCheckout> {
  const { commit, files } = contentOf(live);
  const ofSubject = new Map([...files, ...alsoHolding].map(({ path, to }) => [path, to]));
  const versions = new Map(ofSubject);
  const isConfiguration = await configurationIn(workspace, live.base.commit);
  for (const path of [...versions.keys()].filter(isConfiguration)) {
    const state = live.paths.get(path);
    if (state) versions.set(path, state.base);
    else versions.delete(path);
  }
  const definition = definitionOf(agent);
  const keptOut = definition ? await pathsKeptOut(definition, workspace.objects, { commit, versions }) : [];
  for (const path of keptOut) versions.set(path, null);
  const withheld = [...new Set([...ofSubject.keys(), ...keptOut])].filter((path) => {
    const own = ofSubject.get(path);
    return own === undefined || !sameVersion(own, versions.get(path) ?? null);
  });
  const content = { commit, files: [...versions].map(([path, to]) => ({ path, to })) };
  return Object.assign(await Checkout.open(workspace, purpose, content), { withheld: withheld.sort() });
}
