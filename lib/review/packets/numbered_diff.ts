// Numbers a patch's lines for a prompt, since a model that counts from a hunk's header often lands on the wrong line.

/** The second form starts each later part of a diff that needs several packets. */
const HUNK_START = /^@@ (?:-\S+ \+|continued at line )(\d+)/;
const NUMBER_WIDTH = 4;

/** Starts each line of a hunk with its number in the new file. A removed line has none. */
export function numberedDiff(patch: string): string {
  let next: number | undefined;
  return patch.split("\n").map((line) => {
    if (next !== undefined && /^[ +]/.test(line)) return `${String(next++).padStart(NUMBER_WIDTH)} ${line}`;
    if (next !== undefined && /^[-\\]/.test(line)) return `${" ".repeat(NUMBER_WIDTH)} ${line}`;
    const start = HUNK_START.exec(line)?.[1];
    next = start === undefined ? undefined : Number(start);
    return line;
  }).join("\n");
}
