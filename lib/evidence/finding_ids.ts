// Findings' ids: one series for a repository, and the spellings in which people and models type them.

import { Failure } from "../failure.ts";
import type { Finding } from "../store/formats/finding.ts";
import type { Policy } from "./evidence.ts";
import type { FindingStatus } from "./finding_status.ts";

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

/** Whether `typed` is the finding's stored id, or the id that the everyday loops of this worktree show for it. */
export function isNamedInWorktree(finding: Finding, typed: string, worktree: string): boolean {
  return findById([finding, { id: shownId(finding, { worktree, acceptance: null }) }], typed) !== undefined;
}

/** The one finding that a typed id names. An old id can name two, and then the person has to choose. */
export function onlyFindingNamed(typed: string, named: readonly FindingStatus[]): FindingStatus | undefined {
  const repeatsAnother = ({ state, duplicate_of, disposition }: FindingStatus) => {
    if (disposition?.status === "duplicate") return named.some(({ id }) => id === disposition.duplicate_of);
    return state === "duplicate" && named.some(({ id }) => id === duplicate_of);
  };
  const originals = named.filter((finding) => !repeatsAnother(finding));
  const candidates = originals.length > 0 ? originals : named;
  refuseSharedId(typed, candidates.map(({ stored }) => stored));
  return candidates.find(({ open }) => open) ?? candidates[0];
}

export function refuseSharedId(typed: string, named: readonly Finding[]): void {
  const choices = new Map(named.map(({ id, problem }) => [id, `${id} (${problem})`]));
  if (choices.size < 2) return;
  throw new Failure(
    "usage",
    `${typed} is an id from before the upgrade, and names more than one finding: ${[...choices.values()].join(", ")}`,
    `Run this again with ${[...choices.keys()].join(" or ")}`,
  );
}

/** Turns the ids that `findings` lists into those of the acceptance whose findings these are. */
export function withAcceptanceIds<Typed extends { id: string; duplicate_of?: string | null }>(
  ruling: Typed,
  findings: readonly FindingStatus[],
  { worktree }: Pick<Policy, "worktree">,
): Typed {
  const idOf = (typed: string) => {
    const named = findings.filter((one) => findById([one], typed) || isNamedInWorktree(one.stored, typed, worktree));
    return onlyFindingNamed(typed, named)?.id ?? typed;
  };
  return { ...ruling, id: idOf(ruling.id), duplicate_of: ruling.duplicate_of && idOf(ruling.duplicate_of) };
}
