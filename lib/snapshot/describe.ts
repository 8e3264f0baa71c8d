// What results say about a change: where it is measured from, what is doubtful, and what to do next.

import { sameVersion } from "../git/version.ts";
import { count, shellWord } from "../wording.ts";
import { describeBase } from "./base.ts";
import { type LiveChange, splitPaths } from "./live_change.ts";
import type { Observation } from "./observe.ts";
import type { SubjectSource } from "./workspace.ts";

/** Both are null when the change holds no commit by design: its base is HEAD itself. */
export function baselineOf({ base, head }: LiveChange): { baseline: string | null; merge_base: string | null } {
  if (base.source === "head" && base.commit === head) return { baseline: null, merge_base: null };
  return { baseline: base.ref ?? base.commit, merge_base: base.commit };
}

export interface Extent {
  base: string | null;
  base_description: string;
  commit_count: number;
  file_count: number;
}

/** What every result says about the content that it covers. */
export function extentOf(live: LiveChange): Extent {
  return {
    base: live.base.commit,
    base_description: describeBase(live.base),
    commit_count: live.commitCount,
    file_count: live.content.length,
  };
}

export function warningsOf({ config, live }: Observation): string[] {
  return [...config.warnings, ...live.warnings];
}

export const NOTHING_CHANGED =
  "Nothing differs from the base. Edit a file, or review earlier commits with: rereview snapshot --base REV";

/** The next step when the subject does not differ from its base. */
export function nothingToReview({ kind }: SubjectSource): string {
  if (kind === "index") {
    return 'Nothing staged differs from the base. Stage something with "git add", or leave --staged out';
  }
  return kind === "revision"
    ? "Nothing in that revision differs from its base. Name another, or a range such as A..B"
    : NOTHING_CHANGED;
}

/** The last step of a loop. What was checked is the files on disk, so a commit must take those. */
export function commitStep({ content, paths }: LiveChange): string {
  const isCommitted = [...paths.values()].every(({ head, index, disk }) =>
    sameVersion(head, disk) && sameVersion(head, index)
  );
  if (isCommitted) return "push it";
  const split = splitPaths(content).map(shellWord);
  return split.length ? `stage the checked files with "git add ${split.join(" ")}", and commit them` : "commit it";
}

export function nextAfterSnapshot(live: LiveChange, toRead: number): string {
  if (live.content.length === 0) return NOTHING_CHANGED;
  return toRead ? `Read the ${count(toRead, "file")} with "rereview diff", then run: rereview gate` : "rereview gate";
}
