// The parts of terminal output that every command about a change shares.

import type { Extent } from "../../snapshot/describe.ts";
import { count } from "../../wording.ts";
import type { Line } from "../terminal.ts";

export function shortId(snapshotId: string): string {
  return snapshotId.replace("sha256:", "").slice(0, 12);
}

/** The lines with which every result says what it covers. */
export function heading(
  title: string,
  about: Extent & { snapshot_id: string; mode: string },
  idLabel = "snapshot",
): Line[] {
  const files = count(about.file_count, "file");
  const commits = count(about.commit_count, "commit");
  return [
    [["bold", title], ["dim", `  ${idLabel} ${shortId(about.snapshot_id)}, mode ${about.mode}`]],
    `Covers ${files} and ${commits} since ${about.base_description}`,
  ];
}

/** At most `limit` rows, and then how to see the rest. */
export function capped(rows: readonly Line[], limit = 40): Line[] {
  if (rows.length <= limit) return [...rows];
  return [...rows.slice(0, limit), [["dim", `    and ${rows.length - limit} more; --json lists them all`]]];
}
