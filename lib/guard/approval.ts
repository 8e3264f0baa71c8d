// The guard runs a repository's commands at every stop of an agent, so it runs only a config that a person approved.

import { loadConfig, type LoadedConfig } from "../config/load.ts";
import { digestValue } from "../digest.ts";

/** What an agent is held for. `all`: failing gates, blocking findings and unreviewed content. */
export const GUARD_SCOPES = ["all", "gates"] as const;
export type GuardScope = typeof GUARD_SCOPES[number];

type GitSettings = ReadonlyMap<string, string>;

const GATES_PREFIX = "gates:";

/** Its command keeps the scope that the user chose. */
export function needsApproval(gitSettings: GitSettings): string {
  const flag = guardScope(gitSettings) === "gates" ? "--guard=gates" : "--guard";
  return `The gate config has changed since it was approved, so the guard holds nobody. Read it, then run: rereview enable ${flag}`;
}

/** Adopted rules run no command, so they need no approval. */
async function approvalOf({ effective }: LoadedConfig, scope: GuardScope): Promise<string> {
  return (scope === "gates" ? GATES_PREFIX : "") + await digestValue({ ...effective, rules: undefined });
}

/** What `enable --guard` stores in the git config, where no checkout can put it, and the commands that it approves. */
export async function approveConfig(
  root: string,
  scope: GuardScope,
): Promise<{ approval: string; config: LoadedConfig }> {
  const config = await loadConfig(root);
  return { approval: await approvalOf(config, scope), config };
}

function storedApproval(gitSettings: GitSettings): string | undefined {
  return gitSettings.get("rereview.guard");
}

/** Null where the guard is off. */
export function guardScope(gitSettings: GitSettings): GuardScope | null {
  const approval = storedApproval(gitSettings);
  if (!approval) return null;
  return approval.startsWith(GATES_PREFIX) ? "gates" : "all";
}

export async function isApproved(config: LoadedConfig, gitSettings: GitSettings): Promise<boolean> {
  const scope = guardScope(gitSettings);
  return scope !== null && await approvalOf(config, scope) === storedApproval(gitSettings);
}

export async function guardStatus(root: string, gitSettings: GitSettings): Promise<"off" | "on" | "unapproved"> {
  if (!storedApproval(gitSettings)) return "off";
  const config = await loadConfig(root).catch(() => undefined);
  return config && await isApproved(config, gitSettings) ? "on" : "unapproved";
}
