// Opens a repository's evidence. Every command that needs findings, rounds or acceptances starts here.

import type { Workspace } from "../snapshot/workspace.ts";
import { worktreeKey } from "../store/state_folder.ts";
import { EvidenceStore } from "./evidence_store.ts";

export async function openEvidence(workspace: Workspace): Promise<EvidenceStore> {
  return new EvidenceStore(workspace, await worktreeKey(workspace.repository));
}
