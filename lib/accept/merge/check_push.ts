// What the pre-push hook does: it verifies each pushed branch and, if all of them pass, publishes their evidence.

import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import { NOTES_REF } from "../../git/notes.ts";
import { fetchNotes } from "../../git/notes_remote.ts";
import { someOf } from "../../wording.ts";
import { type ChangeToMerge, changeToMerge } from "./change.ts";
import { gatherEvidence } from "./gather_evidence.ts";
import { publishChanges } from "./publish_changes.ts";
import { type PushedBranch, pushedBranches, type RefUpdate } from "./pushed_branches.ts";
import { type ChangeVerification, verifyChange } from "./verify_change.ts";

export interface VerifiedBranch extends PushedBranch {
  result: ChangeVerification;
}

export interface PushCheck {
  /** Those that change something, and have a base to be measured from. */
  branches: VerifiedBranch[];
  published: boolean;
  warnings: string[];
}

/** `remote` is a name or a URL. */
export async function checkPush(
  store: EvidenceStore,
  updates: readonly RefUpdate[],
  remote: string,
): Promise<PushCheck> {
  const { workspace } = store;
  const branches: VerifiedBranch[] = [];
  const toPublish: ChangeToMerge[] = [];
  const warnings: string[] = [];
  const pushed = await pushedBranches(workspace, updates, remote);
  // A teammate may have published a finding, and an ordinary fetch brings no notes.
  if (pushed.some(({ base }) => base !== undefined)) await fetchNotes(workspace.repository, remote);
  for (const branch of pushed) {
    const { name, commit, base } = branch;
    if (base === undefined) {
      warnings.push(`${name} is not verified: it shares no history with a default branch that has been pushed`);
      continue;
    }
    const change = await changeToMerge(workspace, { commit, base });
    if (change.subject.value.changes.length === 0) continue;
    // A branch can pass without any: on a teammate's notes, or because all of its files are generated.
    const { facts, verdicts } = await gatherEvidence(store, change);
    const hasOwnEvidence = facts.length > 0 || verdicts.length > 0;
    if (hasOwnEvidence) toPublish.push(change);
    const result = await verifyAsPublished(store, change, { hasOwnEvidence });
    branches.push({ ...branch, result });
    warnings.push(...result.warnings);
    if (result.policy_edits.length > 0) {
      warnings.push(`${name} edits the policy, so in CI a maintainer has to trust it: ${someOf(result.policy_edits)}`);
    }
  }

  const isWanted = toPublish.length > 0 && branches.every(({ result }) => result.state === "PASS");
  // Git has already chosen the notes to send, and the remote would refuse them if this moved its ref first.
  const carriesNotes = updates.some(({ ref }) => ref === NOTES_REF);
  if (isWanted && carriesNotes) {
    warnings.push(`This push sets ${NOTES_REF} itself. To add what that lacks, run "rereview publish" afterwards`);
  }
  const published = isWanted && !carriesNotes;
  if (published) await publishChanges(store, toPublish, { remote });
  return { branches, published, warnings: [...new Set(warnings)] };
}

async function verifyAsPublished(
  store: EvidenceStore,
  change: ChangeToMerge,
  { hasOwnEvidence }: { hasOwnEvidence: boolean },
): Promise<ChangeVerification> {
  // A maintainer can trust a change to the policy only once it has been pushed.
  const options = { trustChange: true };
  const result = await verifyChange(store, change, options);
  if (result.signed_by === null || !hasOwnEvidence) return result;
  // Where signatures are required, this clone's evidence counts only as a signed note.
  await publishChanges(store, [change], { remote: null });
  return await verifyChange(store, change, options);
}
