// Follows a line of the content that a gate read back to the same line in the base.

import { type Hunk, hunksBetween } from "../../git/hunks.ts";
import { diffLines } from "../../git/line_diff.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, isRegularFile, sameVersion } from "../../git/version.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import type { Diagnostic } from "../../store/formats/gate_result.ts";

export interface Place {
  file: string;
  line: number | null;
}

/** From the base to what a tool reads, which is the disk, whatever the gate's scope and the mode cover. */
export function changesOnDisk(live: LiveChange): Change[] {
  return [...live.paths.values()].filter(({ base, disk }) => !sameVersion(base, disk))
    .map(({ path, base, disk }) => ({ path, from: base, to: disk }));
}

export class BaseLines {
  private constructor(
    /** Each changed file, with the path that it has in the base, if any. */
    private readonly origins: ReadonlyMap<string, string | undefined>,
    private readonly hunks: ReadonlyMap<string, readonly Hunk[] | undefined>,
  ) {}

  /** It can then place these diagnostics. */
  static async of(objects: ObjectStore, live: LiveChange, diagnostics: readonly Diagnostic[]): Promise<BaseLines> {
    let changes: (Change & { oldPath?: string })[] = changesOnDisk(live);
    const mayHaveRenames = changes.some(({ to }) => !to) && changes.some(({ from }) => !from);
    if (mayHaveRenames) changes = (await diffLines(objects, [changes])).flat();
    const origins = new Map(changes.map(({ path, oldPath = path, from }) => {
      return [path, isRegularFile(from) ? oldPath : undefined];
    }));
    const named = new Set(diagnostics.map(({ file }) => file));
    const edited = changes.filter(({ path, to }) => named.has(path) && origins.get(path) && isRegularFile(to));
    const hunks = await hunksBetween(objects, edited.map(({ from, to }) => [from, to]), { ignoreSpaces: true });
    return new BaseLines(origins, new Map(edited.map(({ path }, position) => [path, hunks[position]])));
  }

  /** Undefined for a file that the base lacks. */
  pathInBase(path: string): string | undefined {
    return this.origins.has(path) ? this.origins.get(path) : path;
  }

  /** Undefined for a line that the change wrote, and for whatever cannot be followed. */
  placeInBase({ file, line, unplaced }: Diagnostic): Place | undefined {
    if (file === null || unplaced) return undefined;
    if (!this.origins.has(file)) return { file, line };
    const origin = this.origins.get(file);
    const hunks = this.hunks.get(file);
    // A finding about a whole file, such as that it is not formatted, may have a new cause once the file is edited.
    if (origin === undefined || !hunks || line === null) return undefined;
    const before = hunks.findLast(({ newAt }) => newAt < line);
    if (!before) return { file: origin, line };
    const linesAfterHunk = line - before.newAt - before.added;
    return linesAfterHunk > 0 ? { file: origin, line: before.at + before.removed + linesAfterHunk } : undefined;
  }
}
