// Short hashes of lines and words, so that evidence can recognise source text without holding any.

/** FNV-1a, which is quick enough for every line of a file. Empty text has an empty hash. */
export function hashText(text: string): string {
  if (text === "") return "";
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Wraps a function of a file's lines, so that thousands of findings in one file cost one pass over it. */
export function oncePerFile<T>(compute: (lines: readonly string[]) => T): (lines: readonly string[]) => T {
  const results = new WeakMap<readonly string[], T>();
  return (lines) => {
    const result = results.get(lines) ?? compute(lines);
    results.set(lines, result);
    return result;
  };
}

export interface HashedLines {
  hashes: readonly string[];
  /** Where each hash stands, counted from 0, in order. */
  positions: ReadonlyMap<string, readonly number[]>;
}

function hashLines(lines: readonly string[]): HashedLines {
  const hashes = lines.map(hashText);
  return { hashes, positions: Map.groupBy(hashes.keys(), (position) => hashes[position] ?? "") };
}

export const exactLines = oncePerFile(hashLines);
export const trimmedLines = oncePerFile((lines) => hashLines(lines.map((line) => line.trim())));
