// Sorts the notes about a change into those that count and those that lack an allowed signature.

import type { ObjectStore } from "../../git/object_store.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";
import type { ChangeToMerge } from "./change.ts";
import { readEvidenceNotes } from "./evidence_notes.ts";
import type { PolicyForChange } from "./merge_policy.ts";
import { publishedStatus, type Refusal } from "./published_status.ts";
import { signerOf } from "./signing.ts";

export interface KnownEvidence {
  /** What counts, oldest first. */
  records: PublishedEvidence[];
  signers: string[];
  /** What would count if it had an allowed signature, newest first. */
  unsigned: { evidence: PublishedEvidence; reason: string }[];
  warnings: string[];
}

export async function evidenceInNotes(
  objects: ObjectStore,
  change: ChangeToMerge,
  { signers }: PolicyForChange,
): Promise<KnownEvidence> {
  const { found, warnings } = await readEvidenceNotes(objects, change);
  if (signers === undefined) {
    return { records: found.map(({ evidence }) => evidence), signers: [], unsigned: [], warnings };
  }
  const records: PublishedEvidence[] = [];
  const names = new Set<string>();
  const signedTexts = new Set<string>();
  const refused = [];
  for (const note of found) {
    const signer = await signerOf(objects, { ...note, signers });
    if ("name" in signer) {
      records.push(note.evidence);
      names.add(signer.name);
      signedTexts.add(note.text);
    } else {
      refused.push({ ...note, reason: `A note about these files ${signer.problem}` });
    }
  }
  // Nothing is passed over where the same evidence was published again with an allowed signature.
  const unsigned = refused.filter(({ text }) => !signedTexts.has(text)).reverse();
  warnings.push(...new Set(unsigned.map(({ reason }) => `${reason}, and is passed over`)));
  return { records, signers: [...names], unsigned, warnings };
}

/** Why unsigned readings of the unread files do not count. An old unsigned note is not to blame for a later edit. */
export function signatureRefusals(
  subject: Subject,
  unread: readonly string[],
  { records, unsigned }: KnownEvidence,
  policy: PolicyForChange,
): Map<string, Refusal> {
  const refusals = new Map<string, Refusal>();
  if (unread.length === 0) return refusals;
  const next = `Give git a key from ${policy.config.verify.allowed_signers}, in gpg.format=ssh and user.signingKey`;
  for (const [reason, notes] of Map.groupBy(unsigned, ({ reason }) => reason)) {
    const ifSigned = publishedStatus(subject, [...records, ...notes.map(({ evidence }) => evidence)], policy);
    for (const path of unread) {
      const refusal = ifSigned.status.unread.has(path) ? ifSigned.refusals.get(path) : { reason, next };
      if (refusal && !refusals.has(path)) refusals.set(path, refusal);
    }
  }
  return refusals;
}
