// The files of a record that hold its corrected lines, and the lines that are still followed.

import { exists } from "../../disk.ts";
import { formatJson } from "../../store/files.ts";
import {
  type Correction,
  CorrectionListSchema,
  type WrittenLines,
  WrittenLinesSchema,
} from "../../store/formats/corrected_lines.ts";
import type { Redactor } from "../../store/redaction.ts";
import { readOrFindDamage, setAside } from "../stored_file.ts";

const CORRECTIONS_FILE = "corrections.json";
const WRITTEN_FILE = "written.json";

/** None for a record from before they were kept. A damaged file is named in `warnings`. */
export function readCorrections(folder: string, warnings: string[] = []): Correction[] {
  const path = `${folder}/${CORRECTIONS_FILE}`;
  if (!exists(path)) return [];
  const stored = readOrFindDamage(path, CorrectionListSchema, "record's corrections");
  if ("value" in stored) return stored.value.corrections;
  warnings.push(stored.damage);
  return [];
}

export function hasWrittenLines(folder: string): boolean {
  return exists(`${folder}/${WRITTEN_FILE}`);
}

/** A damaged file is set aside. */
export function readWrittenLines(folder: string, warnings: string[]): WrittenLines | undefined {
  const path = `${folder}/${WRITTEN_FILE}`;
  const stored = readOrFindDamage(path, WrittenLinesSchema, "record's written lines");
  if ("value" in stored) return stored.value;
  warnings.push(
    `${stored.damage}. It is set aside as ${setAside(path)}, and later commits do not count for its record`,
  );
}

/** The contents of both files, by name. A record with no correction has no file for them. */
export function correctionFiles(
  { corrections, written }: { corrections: readonly Correction[]; written: WrittenLines },
  redactor: Redactor,
): Record<string, string | undefined> {
  // A secret can span lines, so they are redacted together.
  const redact = (lines: string[]) => lines.length > 0 ? redactor.text(lines.join("\n")).split("\n") : [];
  const redacted = corrections.map((correction) => ({
    ...correction,
    before: redact(correction.before),
    after: redact(correction.after),
    asked: redactor.text(correction.asked),
  }));
  return {
    [CORRECTIONS_FILE]: redacted.length > 0 ? formatJson({ schema: 1, corrections: redacted }) : undefined,
    [WRITTEN_FILE]: JSON.stringify(written),
  };
}
