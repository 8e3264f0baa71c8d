// A fix from a checkout that has not been applied, because it needs consent or conflicts with the user's typing. A
// worktree has at most one, and its patch is there for a person to read.

import { remove } from "../../disk.ts";
import { planPatch, writePatch } from "../../git/patch.ts";
import type { Change } from "../../git/version.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { writeAtomically } from "../../store/files.ts";
import { type HeldFix, HeldFixSchema } from "../../store/formats/review_state.ts";
import { copiesOf, readMirrored, writeMirrored } from "../../store/mirrored_file.ts";

export function patchPathOf({ loops }: Workspace): string {
  return `${loops.folder.path}/fix.patch`;
}

function recordPathOf({ folder }: Workspace["loops"]): string {
  return `${folder.path}/held-fix.json`;
}

export async function savePatch(workspace: Workspace, edits: readonly Change[]): Promise<void> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const { changes } = await planPatch(workspace.objects, edits);
  await writePatch(workspace.objects, changes, { binary: true, onChunk: (chunk) => chunks.push(chunk.slice()) });
  writeAtomically(patchPathOf(workspace), await new Blob(chunks).bytes());
}

export async function holdFix(workspace: Workspace, fix: HeldFix): Promise<void> {
  await savePatch(workspace, fix.edits);
  writeMirrored(recordPathOf(workspace.loops), `${JSON.stringify(fix)}\n`);
}

/** A record that is damaged holds nothing back: none of its edits is in the worktree. */
function readHeldFix(loops: Workspace["loops"]): HeldFix | undefined {
  const stored = readMirrored(recordPathOf(loops), HeldFixSchema, "held fix");
  return stored.found === "value" ? stored.value : undefined;
}

/** The one that was made on this branch. */
export function heldFixOf({ source, loops, repository }: Workspace): HeldFix | undefined {
  const fix = source.kind === "worktree" ? readHeldFix(loops) : undefined;
  return fix?.branch === repository.branch ? fix : undefined;
}

/** The patch stays, until the next fix that is held. */
export function dropHeldFix({ loops }: Workspace): void {
  for (const copy of copiesOf(recordPathOf(loops))) remove(copy);
}
