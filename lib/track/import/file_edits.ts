// Works with one edit from a transcript as text: which lines it changed, and what it makes of a version of its file.

import { applyPatch, reversePatch, type StructuredPatch } from "diff";
import type { FileEdit, PatchHunk } from "../../agent/past/session_events.ts";

/** Null stands for no file. */
export type FileText = string | null;

/** Agents differ in whether they show carriage returns and a byte order mark, so all texts are compared without. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

export function withPlainLineEnds({ before, after, hunks, replaced }: FileEdit): FileEdit {
  const plainLine = (line: string) => line.replace(/^(.)\uFEFF/, "$1").replace(/\r$/, "");
  return {
    before: before && plainText(before),
    after: after && plainText(after),
    hunks: hunks?.map((hunk) => ({ ...hunk, lines: hunk.lines.map(plainLine) })),
    replaced: replaced && { from: plainText(replaced.from), to: plainText(replaced.to), all: replaced.all },
  };
}

/** Enough of a line to know it again after a formatter has run. */
function keyOf(line: string): string {
  return line.replace(/[\s"'`,;]+/g, "");
}

/** The keys of the lines with words that one side has more often than the other. */
export interface ChangedLines {
  added: Set<string>;
  removed: Set<string>;
}

export function linesChangedBetween(before: FileText, after: FileText): ChangedLines {
  const balance = new Map<string, number>();
  for (const [text, sign] of [[before, -1], [after, 1]] as const) {
    for (const line of text?.split("\n") ?? []) balance.set(line, (balance.get(line) ?? 0) + sign);
  }
  const byKey = new Map<string, number>();
  for (const [line, amount] of balance) {
    if (amount === 0 || !/[\p{L}\p{N}]/u.test(line)) continue;
    const key = keyOf(line);
    byKey.set(key, (byKey.get(key) ?? 0) + amount);
  }
  const changed: ChangedLines = { added: new Set(), removed: new Set() };
  for (const [key, amount] of byKey) {
    if (amount !== 0) changed[amount > 0 ? "added" : "removed"].add(key);
  }
  return changed;
}

export function linesChangedBy({ before, after, hunks, replaced }: FileEdit): ChangedLines {
  if (hunks) {
    const side = (sign: string) =>
      hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1))).join(
        "\n",
      );
    return linesChangedBetween(side("-"), side("+"));
  }
  if (replaced) return linesChangedBetween(replaced.from, replaced.to);
  return after === undefined ? linesChangedBetween(null, null) : linesChangedBetween(before ?? null, after);
}

/** Makes the edit's change to `text`, which need not be what the agent saw. Undefined if the change does not fit. */
export function patched(text: FileText, { hunks, replaced }: FileEdit): string | undefined {
  const byReplacing = replaced && withReplacement(text ?? "", replaced);
  if (!hunks) return byReplacing;
  const byHunks = applyPatch(text ?? "", patchOf(hunks), {
    // The library asks about places past the end of the file too.
    compareLine: (_number, line, _operation, expected) => line !== undefined && keyOf(line) === keyOf(expected),
  });
  if (byHunks === false) return byReplacing;
  // The hunks know the place, and the replacement knows the white space.
  const withoutIndents = (whole: string) => whole.replace(/^[ \t]+/gm, "");
  return byReplacing !== undefined && withoutIndents(byReplacing) === withoutIndents(byHunks) ? byReplacing : byHunks;
}

/** Takes the edit's change out of `text`. */
export function unpatched(text: FileText, { hunks, replaced }: FileEdit): string | undefined {
  return patched(text, {
    hunks: hunks && reversePatch(patchOf(hunks)).hunks,
    replaced: replaced && { from: replaced.to, to: replaced.from, all: false },
  });
}

function patchOf(hunks: PatchHunk[]): StructuredPatch {
  return { oldFileName: "", newFileName: "", oldHeader: undefined, newHeader: undefined, hunks };
}

function withReplacement(text: string, { from, to, all }: NonNullable<FileEdit["replaced"]>): string | undefined {
  if (from === "") return text === "" ? to : undefined;
  const parts = text.split(from);
  return parts.length === 2 || (all && parts.length > 2) ? parts.join(to) : undefined;
}
