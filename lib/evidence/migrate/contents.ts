// The versions of a change that old state names. An old finding has only the id of the snapshot that it was reported on,
// while a fact needs the files, so those are taken from run records, review states and verdicts.

import { digestValue } from "../../digest.ts";
import { resolveCommit } from "../../git/history.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { byPath } from "../../git/version.ts";
import { GitSubject, type SubjectValue } from "../../snapshot/git_subject.ts";
import { snapshotIdOf } from "../../snapshot/live_change.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import type { Location } from "../../store/formats/finding.ts";
import type { ReviewStateV1 } from "../../store/formats/version_1.ts";

export interface OldContent extends SubjectValue {
  /** By their old ids, where findings were in this content, if a run record or a verdict says so. */
  locations: Map<string, Location>;
}

export async function contentOf(
  { base, target }: Pick<SubjectValue, "base" | "target">,
  unsorted: readonly ContentItem[],
): Promise<OldContent> {
  const changes = unsorted.toSorted(byPath);
  const id = await (target === null ? snapshotIdOf(base, changes) : digestValue(["target", changes]));
  return { id, base, target, changes, locations: new Map() };
}

/** What the reviewers last answered about. */
export function contentOfLastRound(state: ReviewStateV1 | undefined, base: string | null): OldContent | undefined {
  const id = state?.rounds.at(-1)?.snapshot_id;
  if (!state || id === undefined) return undefined;
  return { id, base, target: state.target, changes: state.round_content, locations: new Map() };
}

/** For a finding of whose content nothing is left. It is then open wherever a change adds its lines. */
export function unknownContent(file: string | null, target: string | null): OldContent {
  const changes = file === null ? [] : [{ path: file, from: null, to: null }];
  return { id: `unknown ${file}`, base: null, target, changes, locations: new Map() };
}

/** Reads the files of old contents, each once. */
export class Subjects {
  readonly #opened = new Map<OldContent, GitSubject>();

  constructor(readonly objects: ObjectStore) {}

  async evaluate<T>(content: OldContent, rule: (subject: Subject) => T): Promise<T> {
    let subject = this.#opened.get(content);
    if (!subject) {
      // After a rebase, git may have dropped the base. Only the changed files can be read then.
      const base = content.base && await resolveCommit(this.objects.repository, content.base);
      subject = new GitSubject(this.objects, content, { ...content, base });
      this.#opened.set(content, subject);
    }
    return await subject.evaluate(rule);
  }
}
