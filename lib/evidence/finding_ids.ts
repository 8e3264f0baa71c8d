// Findings' ids: one series for a repository, and the spellings in which people and models type them.

import type { Finding } from "../store/formats/finding.ts";
import type { Policy } from "./evidence.ts";

export function findingId(number: number): string {
  return `F-${String(number).padStart(3, "0")}`;
}

/** The number in `F-001`, `f1` or `1`. */
export function findingNumber(typed: string): number | undefined {
  const digits = /^(?:F-?)?(\d+)$/i.exec(typed.trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function findById<F extends { id: string }>(findings: readonly F[], typed: string): F | undefined {
  const number = findingNumber(typed);
  if (number === undefined) return undefined;
  const id = findingId(number);
  return findings.find((finding) => finding.id === id);
}

/** A migrated finding keeps its old id in its own worktree or acceptance. */
export function shownId({ id, earlier_id: earlier }: Finding, policy: Pick<Policy, "worktree" | "acceptance">): string {
  if (!earlier) return id;
  const isAtHome = policy.acceptance
    ? earlier.acceptance === policy.acceptance.id
    : earlier.acceptance === null && earlier.worktree === policy.worktree;
  return isAtHome ? earlier.id : id;
}
