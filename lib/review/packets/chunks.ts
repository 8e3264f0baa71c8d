// Cuts a diff into pieces that each fit one packet.

/** One file's part of a packet's diff. */
export interface DiffSection {
  /** The path, and for a rename then its old path. */
  paths: string[];
  status: string;
  text: string;
}

/** The diff of one packet. */
export interface DiffChunk {
  paths: string[];
  sections: DiffSection[];
  text: string;
  /** Set when one file needs several packets. They share one `paths` array. */
  part?: { number: number; of: number };
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function mainPath({ paths: [path = ""] }: { paths: readonly string[] }): string {
  return path;
}

export function emptyChunk(): DiffChunk {
  return { paths: [], sections: [], text: "" };
}

/** Fills packets in order. A slice is split only when it is too large for a packet, and a file only when it is. */
export function splitIntoChunks(
  sections: readonly DiffSection[],
  { limit, sliceOf }: { limit: number; sliceOf(path: string): string },
): DiffChunk[] {
  const chunks: DiffChunk[] = [];
  let filling: DiffChunk | undefined;
  let room = 0;
  for (const slice of Map.groupBy(sections, (section) => sliceOf(mainPath(section))).values()) {
    const sized = slice.map((section) => ({ section, size: byteLength(section.text) }));
    if (sized.reduce((total, { size }) => total + size, 0) > room) filling = undefined;
    for (const { section, size } of sized) {
      if (size > limit) {
        const texts = splitText(section.text, limit);
        for (const [position, text] of texts.entries()) {
          chunks.push({
            paths: section.paths,
            sections: [section],
            text,
            part: { number: position + 1, of: texts.length },
          });
        }
        filling = undefined;
        continue;
      }
      if (!filling || size > room) {
        filling = emptyChunk();
        chunks.push(filling);
        room = limit;
      }
      filling.paths.push(...section.paths);
      filling.sections.push(section);
      filling.text += section.text;
      room -= size;
    }
  }
  return chunks;
}

/** Cuts between lines where it can, and starts each later part by saying where in the file it goes on. */
function splitText(text: string, limit: number): string[] {
  const [heading] = text.split("\n", 1);
  // A character is at most four bytes, and the heading needs room too.
  const longestPiece = Math.floor(limit / 8);
  const pieces = new RegExp(`[^]{1,${longestPiece}}`, "gu");
  const parts: string[] = [];
  let part = "";
  let used = 0;
  let lineNumber = 0;
  for (const line of text.split(/(?<=\n)/)) {
    for (const [position, piece] of (line.length > longestPiece ? line.match(pieces) ?? [] : [line]).entries()) {
      const size = byteLength(piece);
      if (used + size > limit) {
        parts.push(part);
        part = `${heading}\n@@ continued at line ${lineNumber} @@\n`;
        // The rest of a long line must still say whether it was added or removed.
        if (position > 0) part += line.charAt(0);
        used = byteLength(part);
      }
      part += piece;
      used += size;
    }
    const hunkStart = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    if (hunkStart) lineNumber = Number(hunkStart);
    else if (line.startsWith("+") || line.startsWith(" ")) lineNumber++;
  }
  return [...parts, part];
}
