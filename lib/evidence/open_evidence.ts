// Opens a repository's evidence. Every command that needs findings, rounds or acceptances starts here.

import type { Workspace } from "../snapshot/workspace.ts";
import { worktreeKey } from "../store/state_folder.ts";
import { EvidenceStore } from "./evidence_store.ts";
import { needsMigration } from "./migrate/old_files.ts";

/** Use the store's `workspace` from here on: a migration opens another one when the home cannot be written. */
export async function openEvidence(workspace: Workspace): Promise<EvidenceStore> {
  const store = new EvidenceStore(workspace, await worktreeKey(workspace.repository));
  if (!await needsMigration(store)) return store;
  const { migrate } = await import("./migrate/migrate.ts");
  return await migrate(store);
}
