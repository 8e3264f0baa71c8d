// A finding outlives the version that it was raised on: it follows its lines through a rebase, and its file to a new name.
// So evidence with findings is also filed under keys that those leave as they are.

import { historiesOf, originOf } from "../../evidence/history.ts";
import { addedBlobOf } from "../../evidence/holds_change.ts";
import { Locator } from "../../evidence/locate.ts";
import { locateIn } from "../../evidence/reviewer_findings.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";

export function findingKeysOf(changes: readonly ContentItem[]): string[] {
  const keys = changes.flatMap((change) => [
    `findings in ${change.path}`,
    ...addedBlobOf(change).map((oid) => `findings on ${oid}`),
  ]);
  return [...new Set(keys)];
}

export function changesWithFindings(evidence: PublishedEvidence): ContentItem[] {
  return historiesIn(evidence).flatMap(({ mentions, rulings }) => [...mentions, ...rulings]).flatMap(originOf);
}

/** Most of what those keys lead to was merged long ago, or is other people's work on the same files. */
export function hasFindingOn(subject: Subject, evidence: PublishedEvidence): boolean {
  const locator = new Locator(subject, null);
  return historiesIn(evidence).map((history) => locateIn(history, locator))
    .some((located) => located !== undefined && (located.isExact || located.sighting.intact));
}

function historiesIn({ facts }: PublishedEvidence) {
  const numbered = facts.map(({ number, fact }) => ({ ...fact, number }));
  return [...historiesOf({ facts: numbered, doubted: new Set(), newestLost: 0, lastFindingNumber: 0 }).values()];
}
