// Runs the producer in a checkout of the subject, and collects its edits. The worktree is not touched.

import { type AgentCheckout, openAgentCheckout } from "../../agent/agent_checkout.ts";
import type { AgentChoice } from "../../config/settings.ts";
import { gitFailure } from "../../git/git.ts";
import { joinFields, splitFields } from "../../git/names.ts";
import type { Repository } from "../../git/repository.ts";
import type { Change } from "../../git/version.ts";
import type { ReviewContext } from "../context.ts";

/** `unseen` are the subject's files that the checkout lacked, and that the producer wrote anew. */
export async function editInCheckout<T>(
  { workspace, observation, state, live }: ReviewContext,
  agent: AgentChoice | undefined,
  produce: (checkout: AgentCheckout) => Promise<T>,
): Promise<{ result: T; edits: Change[]; ignored: string[]; unseen: string[] }> {
  const alsoHolding = state.target === null ? [] : live.content;
  using checkout = await openAgentCheckout(workspace, "producer", observation.live, { agent, alsoHolding });
  const result = await produce(checkout);
  const edits = await checkout.tree.storeEdits(await checkout.tree.editedPaths());

  // The checkout lacks the user's ignored files, so one that is new there could replace one of theirs.
  const created = edits.filter(({ from }) => !from).map(({ path }) => path);
  const ignored = await ignoredAmong(workspace.repository, created);
  const unseen = created.filter((path) => checkout.withheld.includes(path) && !ignored.includes(path));
  return { result, edits: edits.filter(({ path }) => !ignored.includes(path)), ignored, unseen };
}

async function ignoredAmong({ git }: Repository, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ["check-ignore", "-z", "--stdin"];
  // With "./" in front, a name that starts with a colon is no pathspec.
  const { code, stdout, stderr } = await git.attempt(args, { stdin: joinFields(paths.map((path) => `./${path}`)) });
  if (code > 1) throw gitFailure(args, stderr);
  return splitFields(new TextDecoder().decode(stdout)).map((path) => path.slice("./".length));
}
