// The keys under which a fact is looked up, and the keys that a subject looks for. They let a command open only the
// facts that can matter to it, so that other branches' findings cost next to nothing.

import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { Fact } from "../store/formats/evidence.ts";
import type { Policy } from "./evidence.ts";
import { addedBlobOf } from "./holds_change.ts";
import { hashText } from "./line_hashes.ts";

// A key is a letter for its kind and a short hash. Two texts with one hash only cause a fact to be opened in vain.
const ofChange = ({ path, from }: ContentItem) => `c${hashText(`${path}\0${from?.oid}`)}`;
const ofPath = (path: string) => `p${hashText(path)}`;
const ofNewFile = (change: ContentItem) => addedBlobOf(change).map((oid) => `n${hashText(oid)}`);
const ofLoop = (loop: string | null) => `l${hashText(loop ?? "")}`;
const ofWorktree = (worktree: string) => `w${hashText(worktree)}`;
export const findingKey = (id: string) => `f${id}`;
const FINDING_KEY = /^f/;

/** A person's dismissal can hold in any subject, since it lasts for as long as its lines do. */
const EVERY_SUBJECT = "*";
/** Marks the facts that raise a finding, from which rules are suggested. */
export const RAISES_FINDINGS = "!";

export function keysOf(fact: Fact): string[] {
  const keys = [ofLoop(fact.loop)];
  if (fact.kind === "gate-run") {
    // The gate comes first, where `gateKeyOf` finds it.
    return [`g${hashText(fact.gate)}`, ...keys, ofWorktree(fact.worktree), RAISES_FINDINGS]
      .concat(fact.reported.length > 0 ? fact.changes.map(({ path }) => ofPath(path)) : []);
  }
  const ids = findingIdsIn(fact);
  const rest = [
    ...ids.map(findingKey),
    // A finding can follow its change through a rebase, so it is found by path. A bare reading holds only on its own base.
    ...ids.length > 0 ? fact.changes.flatMap((change) => [ofPath(change.path), ...ofNewFile(change)]) : [],
    ...fact.kind === "reading" ? fact.changes.map(ofChange) : [],
  ];
  if (fact.kind === "ruling" && fact.acceptance === null) keys.push(EVERY_SUBJECT);
  if (fact.kind === "reading" && fact.raised.length > 0) keys.push(RAISES_FINDINGS);
  return [...new Set([...keys, ...rest])];
}

/** The findings that a reading or a ruling speaks of. */
export function findingIdsIn(fact: Fact): string[] {
  if (fact.kind === "gate-run") return [];
  if (fact.kind === "ruling") {
    return fact.rulings.flatMap(({ finding, duplicate_of }) =>
      duplicate_of ? [finding.id, duplicate_of] : [finding.id]
    );
  }
  return [
    ...fact.raised.map(({ id }) => id),
    ...fact.mentions.flatMap(({ id, duplicate_of }) => duplicate_of ? [id, duplicate_of] : [id]),
    ...fact.fixes.flatMap(({ closed }) => closed.map(({ id }) => id)),
  ];
}

export function keysWantedBy({ changes }: Pick<Subject, "changes">, { loop }: Pick<Policy, "loop">): Set<string> {
  return new Set([
    EVERY_SUBJECT,
    ofLoop(loop),
    ...changes.flatMap((change) => [ofChange(change), ofPath(change.path), ...ofNewFile(change)]),
  ]);
}

export function gateKeyOf(keysOfRun: readonly string[]): string {
  return keysOfRun[0] ?? "";
}

export function isOfLoop(keys: readonly string[], loop: string | null): boolean {
  return keys.includes(ofLoop(loop));
}

export function isOfWorktree(keysOfRun: readonly string[], worktree: string): boolean {
  return keysOfRun.includes(ofWorktree(worktree));
}

/** The keys by which a lost fact could have contradicted an earlier one of its kind. */
export function keysOfSubstance(kind: string, keys: readonly string[]): string[] {
  if (kind === "ruling") return keys.filter((key) => FINDING_KEY.test(key));
  return keys.filter((key) => key !== RAISES_FINDINGS);
}
