// The guard runs a repository's commands at every stop of an agent, so it runs only a config that a person approved.

import { loadConfig, type LoadedConfig } from "../config/load.ts";
import { digestValue } from "../digest.ts";

export const NEEDS_APPROVAL =
  "The gate config has changed since it was approved, so the guard holds nobody. Read it, then run: rereview enable --guard";

/** Adopted rules run no command, so they need no approval. */
export function approvalOf({ effective }: LoadedConfig): Promise<string> {
  return digestValue({ ...effective, rules: undefined });
}

/** What `enable --guard` stores in the git config, where no checkout can put it, and the commands that it approves. */
export async function approveConfig(root: string): Promise<{ approval: string; config: LoadedConfig }> {
  const config = await loadConfig(root);
  return { approval: await approvalOf(config), config };
}

export function storedApproval(gitSettings: ReadonlyMap<string, string>): string | undefined {
  return gitSettings.get("rereview.guard");
}

export async function guardStatus(
  root: string,
  gitSettings: ReadonlyMap<string, string>,
): Promise<"off" | "on" | "unapproved"> {
  const approval = storedApproval(gitSettings);
  if (!approval) return "off";
  return (await approveConfig(root).catch(() => undefined))?.approval === approval ? "on" : "unapproved";
}
