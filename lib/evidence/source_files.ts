import { inspectPath, pathInside, realPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import type { LiveChange } from "../snapshot/live_change.ts";

const EXCERPT_RADIUS = 3;
const EXCERPT_WIDTH = 200;

/** The worktree's files as lines, each read once. A location from outside can name nothing beyond the worktree. */
export class SourceFiles {
  readonly #lines = new Map<string, string[] | undefined>();
  readonly #hashes = new Map<string, string[] | undefined>();

  constructor(readonly root: string, readonly live: LiveChange) {}

  lines(path: string): string[] | undefined {
    if (!this.#lines.has(path)) this.#lines.set(path, this.#read(path));
    return this.#lines.get(path);
  }

  #read(path: string): string[] | undefined {
    const real = realPath(`${this.root}/${path}`);
    const info = real && pathInside(this.root, real) ? inspectPath(real) : undefined;
    if (!info?.isFile || info.size > LIMITS.storedFileBytes) return undefined;
    try {
      return Deno.readTextFileSync(real!).replace(/\r?\n$/, "").split(/\r?\n/);
    } catch {
      // The snapshot has already named it as unreadable.
      return undefined;
    }
  }

  /** A hash per line. Indentation does not count, and a blank line's is empty. */
  hashes(path: string): string[] | undefined {
    if (!this.#hashes.has(path)) this.#hashes.set(path, this.lines(path)?.map((line) => hashText(line.trim())));
    return this.#hashes.get(path);
  }

  /** Changes when the file does. Undefined for a path that is neither in the worktree nor in the change. */
  wholeHash(path: string): string | undefined {
    const lines = this.lines(path);
    if (lines) return hashText(`:${lines.join("\n")}`);
    const state = this.live.paths.get(path);
    return state
      ? hashText(JSON.stringify(state.disk))
      : inspectPath(`${this.root}/${path}`)?.isDirectory
      ? "folder"
      : undefined;
  }

  /** Where a file that has gone may have moved to. */
  changedPaths(): string[] {
    return this.live.content.filter(({ to }) => to).map(({ path }) => path);
  }

  excerpt({ file, line }: { file: string | null; line: number | null }): string | null {
    const lines = file !== null && line !== null ? this.lines(file) : undefined;
    if (!lines || line! > lines.length) return null;
    const first = Math.max(1, line! - EXCERPT_RADIUS);
    const width = String(line! + EXCERPT_RADIUS).length;
    return lines.slice(first - 1, line! + EXCERPT_RADIUS).map((text, index) => {
      const number = first + index;
      return `${number === line ? ">" : " "} ${String(number).padStart(width)} | ${text.slice(0, EXCERPT_WIDTH)}`;
    }).join("\n");
  }
}

/** FNV-1a: quick enough for every line of a file, and only ever compared with the same file's earlier lines. */
function hashText(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return text && (hash >>> 0).toString(36);
}
