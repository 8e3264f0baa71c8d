// The mark says where the previous default report ended, so that the next one starts there.

import { exists } from "../disk.ts";
import { formatJson, PRIVATE_FOLDER, writeAtomically } from "../store/files.ts";
import { ReportMarkSchema } from "../store/formats/tracked_record.ts";
import { readOrFindDamage } from "../track/stored_file.ts";

function markPath(home: string): string {
  return `${home}/reports/previous.json`;
}

/** The time is empty before the first report. So it is if the mark is damaged, which can only repeat records. */
export function readReportMark(home: string, warnings: string[]): string {
  if (!exists(markPath(home))) return "";
  const mark = readOrFindDamage(markPath(home), ReportMarkSchema, "report mark");
  if ("value" in mark) return mark.value.until;
  warnings.push(`${mark.damage}. This report starts from the first record`);
  return "";
}

export function moveReportMark(home: string, until: string): void {
  Deno.mkdirSync(`${home}/reports`, PRIVATE_FOLDER);
  writeAtomically(markPath(home), formatJson({ schema: 1, until }));
}
