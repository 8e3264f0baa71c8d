// `rereview publish`: writes the evidence for a change into the notes, and pushes them.

import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import { Failure } from "../../failure.ts";
import { addNoteLines, type NoteLine } from "../../git/notes.ts";
import { pushNotes } from "../../git/notes_remote.ts";
import { verdictLines } from "../publish.ts";
import type { ChangeToMerge } from "./change.ts";
import { evidenceLines } from "./evidence_notes.ts";
import { gatherEvidence } from "./gather_evidence.ts";

export interface Publication {
  signed: boolean;
  /** Where the notes were pushed to. */
  remote: string | null;
}

/** `remote` is a name or a URL. With null, the notes stay in this clone. */
export async function publishChanges(
  store: EvidenceStore,
  changes: readonly ChangeToMerge[],
  { remote }: { remote: string | null },
): Promise<Publication> {
  const { objects, repository } = store.workspace;
  const lines: NoteLine[][] = [];
  let signed = false;
  for (const change of changes) {
    const evidence = await gatherEvidence(store, change);
    if (evidence.facts.length === 0 && evidence.verdicts.length === 0) continue;
    const written = await evidenceLines(objects, change, evidence);
    signed = written.isSigned;
    lines.push(written.lines);
    // Plain `verify` finds a verdict by all of its content, and not by a change.
    for (const verdict of evidence.verdicts) lines.push(await verdictLines(repository, verdict));
  }
  if (lines.length === 0) throw nothingToPublish(changes);

  const write = () => addNoteLines(objects, lines.flat());
  await write();
  if (remote !== null) await pushNotes(repository, remote, write);
  return { signed, remote };
}

function nothingToPublish(changes: readonly ChangeToMerge[]): Failure {
  const since = changes[0]?.baseName;
  if (changes.every(({ subject }) => subject.value.changes.length === 0)) {
    return new Failure("broken", `Nothing has changed since ${since}`, "Name a commit, or another branch with --base");
  }
  return new Failure("broken", `This clone has no evidence for the change since ${since}`, "rereview review");
}
