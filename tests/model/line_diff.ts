// A diff and a three-way merge of small texts, which stand in for git's in the histories that run in memory.

import { linesOf } from "./planted.ts";

/** In each hunk, `removed` lines from `at` give way to `added` lines from `newAt`. */
export function diffLines(before, after) {
  const width = after.length + 1;
  const common = new Array((before.length + 1) * width).fill(0);
  for (let at = before.length - 1; at >= 0; at--) {
    for (let newAt = after.length - 1; newAt >= 0; newAt--) {
      const cell = at * width + newAt;
      const isSame = before[at] === after[newAt];
      common[cell] = isSame ? common[cell + width + 1] + 1 : Math.max(common[cell + width], common[cell + 1]);
    }
  }
  const hunks = [];
  let hunk;
  for (let at = 0, newAt = 0; at < before.length || newAt < after.length;) {
    if (before[at] === after[newAt]) {
      hunk = undefined;
      at++;
      newAt++;
      continue;
    }
    if (!hunk) {
      hunk = { at, removed: 0, newAt, added: 0 };
      hunks.push(hunk);
    }
    const cell = at * width + newAt;
    if (newAt === after.length || (at < before.length && common[cell + width] >= common[cell + 1])) {
      hunk.removed++;
      at++;
    } else {
      hunk.added++;
      newAt++;
    }
  }
  return hunks;
}

/** Undefined for a conflict. As in git, edits that touch each other are one. */
export function mergeTexts(base, ours, theirs) {
  const lines = linesOf(base);
  const edits = [linesOf(ours), linesOf(theirs)].flatMap((side) =>
    diffLines(lines, side).map((hunk) => ({ ...hunk, lines: side.slice(hunk.newAt, hunk.newAt + hunk.added) }))
  );
  let untouchedBefore = Infinity;
  for (const edit of edits.sort((a, b) => b.at - a.at)) {
    if (edit.at + edit.removed >= untouchedBefore) return undefined;
    lines.splice(edit.at, edit.removed, ...edit.lines);
    untouchedBefore = edit.at;
  }
  return lines.length > 0 ? `${lines.join("\n")}\n` : undefined;
}
