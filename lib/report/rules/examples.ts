// Picks a correction to show: a few lines as an agent wrote them, and what took their place.

import { matchingLines } from "../../config/pattern.ts";
import type { Correction } from "../../store/formats/corrected_lines.ts";
import type { Redactor } from "../../store/redaction.ts";
import { readCorrections } from "../../track/records/correction_files.ts";
import { readRecordFiles } from "../../track/records/record_files.ts";
import type { Row } from "../rows.ts";
import { patchLines } from "./archive.ts";

const LINES_SHOWN = 6;
const LINE_LENGTH = 200;
const ASKED_LENGTH = 300;

export interface Example extends Pick<Correction, "path" | "before" | "after" | "asked"> {
  record: string;
  /** The lines were thrown away or reverted, so `after` is only what was there before them. */
  thrown_away: boolean;
  /** Some lines are left out. */
  cut: boolean;
}

type CorrectedRun = Pick<Correction, "path" | "stage" | "before" | "after" | "asked">;

/** A teammate's synced record has none. With a `pattern`, the example is a line that it matches. */
export function exampleFrom(
  row: Row,
  { file, pattern, redactor }: { file?: string; pattern?: string; redactor: Redactor },
): Example | undefined {
  if (!row.folder) return undefined;
  const all = row.corrections ? readCorrections(row.folder) : runsInReviewPatch(row.folder);
  const runs = all.filter(({ path, before }) => (!file || path === file) && before.some((text) => text.trim()));
  const hits = pattern ? matchingLines(pattern, runs.flatMap(({ before }) => before)) : undefined;
  const isHit = (text: string) => hits?.has(text) ?? false;
  const run = pattern ? runs.find(({ before }) => before.some(isHit)) : runs.find(({ asked }) => asked) ?? runs[0];
  if (!run) return undefined;
  // A secret can span lines, so they are redacted together, and before any is cut.
  const redacted = (lines: readonly string[]) => lines.length > 0 ? redactor.text(lines.join("\n")).split("\n") : [];
  const firstHit = run.before.findIndex(isHit);
  const start = firstHit < LINES_SHOWN ? 0 : firstHit;
  const before = redacted(run.before).slice(start, start + LINES_SHOWN);
  const after = redacted(run.after).slice(0, LINES_SHOWN);
  const indents = [...before, ...after].filter((text) => text.trim()).map((text) => text.search(/\S/));
  const indent = Math.min(...indents);
  const tidy = (text: string) => shortened(text.slice(indent).trimEnd(), LINE_LENGTH);
  return {
    record: row.id,
    path: run.path,
    before: before.map(tidy),
    after: after.map(tidy),
    asked: shortened(redactor.text(run.asked).trim(), ASKED_LENGTH),
    thrown_away: run.stage === "thrown_away",
    cut: Math.max(run.before.length, run.after.length) > LINES_SHOWN,
  };
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** An old record keeps no corrections, so each hunk of its review stands for one. */
function runsInReviewPatch(folder: string): CorrectedRun[] {
  return readRecordFiles(folder, ["review.patch"]).split(/^(?=diff --git )/m).flatMap((filePatch) => {
    const [header, ...hunks] = filePatch.split(/^(?=@@ )/m);
    return hunks.map((hunk) => {
      const { removed, added } = patchLines(header + hunk);
      const path = removed[0]?.path ?? "";
      const before = removed.map(({ text }) => text);
      return { path, stage: "before_commit", before, after: added.map(({ text }) => text), asked: "" };
    });
  });
}
