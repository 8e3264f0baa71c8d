// Brings the old ids into one series. Each worktree and each acceptance had its own, so the same id could name several
// findings. Those are stored under new ids from above all the old ones, and keep the old id where they came from.

import type { Finding } from "../../store/formats/finding.ts";
import { findingId, findingNumber } from "../finding_ids.ts";
import type { OldLedger, OldWorktree } from "./old_state.ts";

/** By a finding's old id in one worktree or acceptance. */
export type NewIds = ReadonlyMap<string, Pick<Finding, "id" | "earlier_id">>;

interface Series {
  worktree: string;
  acceptance: string | null;
  ids: Set<string>;
}

/** `usedUp` is the highest number that the evidence has already given out. */
export function assignIds(
  worktrees: readonly OldWorktree[],
  usedUp: number,
): { lastNumber: number; of(worktree: string, acceptance: string | null): NewIds } {
  const all: Series[] = [];
  let lastNumber = usedUp;
  const addSeries = (worktree: string, acceptance: string | null, ledger: OldLedger, others: { id: string }[]) => {
    const ids = new Set([...ledger.findings, ...ledger.closed ?? [], ...others].map(({ id }) => id));
    all.push({ worktree, acceptance, ids });
    lastNumber = Math.max(lastNumber, ledger.next_number - 1, highestNumber(ids));
  };
  for (const { key, ledger, runs, acceptances } of worktrees) {
    addSeries(key, null, ledger, []);
    for (const { record, ledger } of acceptances) addSeries(key, record.id, ledger, record.findings);
    // Run records still show which ids a lost ledger had used.
    const listed = runs.flatMap(({ review }) => review?.findings.map(({ id }) => id) ?? []);
    lastNumber = Math.max(lastNumber, highestNumber(listed));
  }

  const uses = Map.groupBy(all.flatMap(({ ids }) => [...ids]), (id) => id);
  const assigned = new Map<string, NewIds>();
  for (const { worktree, acceptance, ids } of all) {
    const newIds = new Map<string, Pick<Finding, "id" | "earlier_id">>();
    for (const id of ids) {
      const isTaken = (findingNumber(id) ?? 0) <= usedUp;
      const isShared = uses.get(id)?.length !== 1;
      // An id that the evidence has given out already names another finding, in every worktree.
      if (isTaken) newIds.set(id, { id: findingId(++lastNumber) });
      else if (isShared) newIds.set(id, { id: findingId(++lastNumber), earlier_id: { id, worktree, acceptance } });
      else newIds.set(id, { id });
    }
    assigned.set(`${worktree} ${acceptance}`, newIds);
  }
  return { lastNumber, of: (worktree, acceptance) => assigned.get(`${worktree} ${acceptance}`) ?? new Map() };
}

function highestNumber(ids: Iterable<string>): number {
  return [...ids].reduce((highest, id) => Math.max(highest, findingNumber(id) ?? 0), 0);
}
