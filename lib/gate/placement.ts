// Finds the file that a tool means by a path, which may be absolute, a URI, or relative to one of several folders.

import { isAbsolute, resolve } from "pathe";
import { exists, inspectPath, pathInside, realPath } from "../disk.ts";
import type { LiveChange } from "../snapshot/live_change.ts";

/** Turns the paths that one tool prints into root-relative ones. */
export class PathResolver {
  readonly #known = new Map<string, string | undefined>();
  #changedByFoldedName: Map<string, string[]> | undefined;

  /** `folders` are root-relative, in the order to try. `ignoresCase` is git's `core.ignoreCase`. */
  constructor(
    readonly root: string,
    readonly folders: readonly string[],
    readonly live: LiveChange,
    readonly ignoresCase: boolean,
  ) {}

  /** Undefined for a path that names nothing in the worktree or the change. */
  resolve(printed: string): string | undefined {
    if (!this.#known.has(printed)) this.#known.set(printed, this.#search(printed));
    return this.#known.get(printed);
  }

  #search(printed: string): string | undefined {
    const isUri = /^file:/i.test(printed);
    const path = printed.replace(/^file:(\/\/(localhost)?)?(\/(?=[A-Za-z]:))?/i, "");
    // Some tools percent-encode and some do not, and a real name may hold a percent sign.
    const spellings = isUri ? [percentDecoded(path), path] : [path, percentDecoded(path)];
    for (const spelling of new Set(spellings)) {
      for (const folder of isAbsolute(spelling) ? [""] : this.folders) {
        const found = this.#candidates(spelling, folder).find((path) => path && this.#isThere(path));
        if (found) return found;
      }
    }
  }

  #candidates(path: string, folder: string): (string | undefined)[] {
    // Normalising reads a backslash as a separator, so a changed file with one in its name is tried as it stands.
    const literal = pathInside(this.root, path) ?? (folder ? `${folder}/${path}` : path).replace(/^\.\//, "");
    if (this.live.paths.has(literal)) return [literal];
    const absolute = resolve(this.root, folder, path);
    // Through a link, a tool may name a changed file by another path.
    const real = pathInside(this.root, realPath(absolute) ?? "");
    const inside = pathInside(this.root, absolute);
    const changed = real && this.live.paths.has(real) ? real : this.#changedFileAt(absolute);
    return [changed, inside, real, inside?.normalize("NFC"), inside?.normalize("NFD")];
  }

  /** macOS and Windows open one file under several spellings, and a tool may print another one than git has. */
  #changedFileAt(absolute: string): string | undefined {
    this.#changedByFoldedName ??= Map.groupBy(this.live.paths.keys(), (path) => this.#folded(`${this.root}/${path}`));
    const alike = this.#changedByFoldedName.get(this.#folded(absolute)) ?? [];
    // Other systems can hold two files whose names differ in only this way.
    const named = inspectPath(absolute);
    return alike.find((path) => !named || named.ino === inspectPath(`${this.root}/${path}`)?.ino);
  }

  #folded(path: string): string {
    return (this.ignoresCase ? path.toLowerCase() : path).normalize("NFC");
  }

  #isThere(path: string): boolean {
    return this.live.paths.has(path) || exists(`${this.root}/${path}`);
  }
}

export function percentDecoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
