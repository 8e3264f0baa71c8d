// Reads the corrected lines that a record's folder holds.

import { exists } from "../../disk.ts";
import { type Correction, CorrectionListSchema } from "../../store/formats/corrected_lines.ts";
import { readOrFindDamage } from "../stored_file.ts";

export const CORRECTIONS_FILE = "corrections.json";

/** None for a record from before they were kept. A damaged file is named in `warnings`. */
export function readCorrections(folder: string, warnings: string[] = []): Correction[] {
  const path = `${folder}/${CORRECTIONS_FILE}`;
  if (!exists(path)) return [];
  const stored = readOrFindDamage(path, CorrectionListSchema, "record's corrections");
  if ("value" in stored) return stored.value.corrections;
  warnings.push(stored.damage);
  return [];
}
