// Accepts or refuses a snapshot or run record that the user names by a flag.

import { Failure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import type { Loop } from "../store/formats/loop.ts";
import type { RunRecord, SnapshotDocument } from "../store/formats/pass.ts";
import type { BaseSelection } from "./observe.ts";

/**
 * Checks that a snapshot or run record that the user named belongs to this worktree's running loop, and returns where
 * to measure from. A file from review-fix-loop names no loop, and gives nothing to go on.
 */
export function baseSelectionOf(
  earlier: RunRecord | SnapshotDocument,
  where: { repository: Repository; loop: Loop | undefined; flag: string },
): BaseSelection | undefined {
  const { repository, loop, flag } = where;
  const origin = earlier.loop;
  if (!origin) return undefined;
  const refuse = (whose: string) =>
    new Failure(
      "usage",
      `The file given to ${flag} is from ${whose}`,
      `Leave ${flag} out: each snapshot follows the last by itself`,
    );
  if (origin.worktree !== repository.root) throw refuse(`another repository or worktree, ${origin.worktree}`);
  if (origin.branch !== repository.branch) throw refuse(`another loop, on ${origin.branch ?? "a detached HEAD"}`);
  if (loop && loop.id !== origin.id) throw refuse("another loop, which has ended");
  return { mode: earlier.mode, pin: origin.pin, revision: origin.revision };
}
