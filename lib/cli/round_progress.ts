// Tells the user what the reviewers find, and what the producer is given and does, while the rounds go on.

import type { FileEdit, RoundWatcher } from "../review/round_watcher.ts";
import { count, someOf } from "../wording.ts";
import type { Activity } from "./activity.ts";
import type { Line } from "./terminal.ts";
import { briefFindingLines } from "./views/review.ts";

export function watchRounds(activity: Activity): RoundWatcher {
  return {
    raised: (findings) => activity.preview(briefFindingLines(findings)),
    repairing(findings) {
      activity.dropHeld();
      activity.report([[["bold", `Fixing ${count(findings.length, "finding")}`]], ...briefFindingLines(findings)]);
    },
    repaired(summary, edits) {
      const lines: Line[] = [[["bold", "The fix changed "], someOf(edits.map(describeEdit), 10) || "nothing"]];
      if (summary) lines.push(`    ${summary.replace(/\s+/g, " ")}`);
      activity.report(lines);
    },
  };
}

function describeEdit({ path, lines }: FileEdit): string {
  return lines ? `${path} (+${lines.added} -${lines.removed})` : path;
}
