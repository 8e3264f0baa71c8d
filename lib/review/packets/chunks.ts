import { byteLength } from "./reviewable_diff.ts";

/** One file's part of a packet's diff. */
export interface DiffSection {
  paths: string[];
  status: string;
  text: string;
  sinceReview: boolean;
}

/** The diff of one packet. */
export interface DiffChunk {
  paths: string[];
  sections: DiffSection[];
  text: string;
  /** Set when one file needs several packets. They share one `paths` array. */
  part?: { number: number; of: number };
}

/** Fills packets in order. A slice is split only when it is too large for a packet, and a file only when it is. */
export function splitIntoChunks(
  sections: readonly DiffSection[],
  { limit, sliceOf }: { limit: number; sliceOf(path: string): string },
): DiffChunk[] {
  const bundles: DiffChunk[] = [];
  let room = -1;
  for (const slice of Map.groupBy(sections, ({ paths }) => sliceOf(paths[0]!)).values()) {
    const sizes = slice.map(({ text }) => byteLength(text));
    if (sizes.reduce((sum, size) => sum + size) > room) room = -1;
    for (const [index, section] of slice.entries()) {
      const size = sizes[index]!;
      if (size > limit) {
        const texts = splitText(section.text, limit);
        bundles.push(
          ...texts.map((text, at) => ({
            paths: section.paths,
            sections: [section],
            text,
            part: { number: at + 1, of: texts.length },
          })),
        );
        room = -1;
        continue;
      }
      if (size > room) {
        bundles.push({ paths: [], sections: [], text: "" });
        room = limit;
      }
      const bundle = bundles.at(-1)!;
      bundle.paths.push(...section.paths);
      bundle.sections.push(section);
      bundle.text += section.text;
      room -= size;
    }
  }
  return bundles;
}

/** Cuts between lines where it can, and starts each later part by saying where in the file it goes on. */
function splitText(text: string, limit: number): string[] {
  const parts = [""];
  const [heading] = text.split("\n", 1);
  let [used, lineNumber] = [0, 0];
  // A character is at most four bytes, and the heading needs room too.
  const pieces = new RegExp(`[^]{1,${Math.floor(limit / 8)}}`, "gu");
  for (const line of text.split(/(?<=\n)/)) {
    for (const piece of line.length > limit / 8 ? line.match(pieces)! : [line]) {
      const size = byteLength(piece);
      if (used + size > limit) {
        used = byteLength(parts[parts.push(`${heading}\n@@ continued at line ${lineNumber} @@\n`) - 1]!);
      }
      parts[parts.length - 1] += piece;
      used += size;
    }
    const hunkStart = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    lineNumber = hunkStart ? Number(hunkStart) : lineNumber + (line[0] === "+" || line[0] === " " ? 1 : 0);
  }
  return parts;
}
