// Arithmetic on counts of added and removed lines.

import { LINE_KINDS, type Lines, type Tally } from "../../store/formats/tracked_record.ts";

export function noLines(): Lines {
  return Object.fromEntries(LINE_KINDS.map((kind) => [kind, { added: 0, removed: 0 }])) as Lines;
}

export function sumLines(all: Iterable<Lines>): Lines {
  const sum = noLines();
  for (const lines of all) {
    for (const kind of LINE_KINDS) {
      sum[kind].added += lines[kind].added;
      sum[kind].removed += lines[kind].removed;
    }
  }
  return sum;
}

export function linesChanged({ added, removed }: Tally): number {
  return added + removed;
}

export function formatTally({ added, removed }: Tally): string {
  return `+${added} -${removed}`;
}
