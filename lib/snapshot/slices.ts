// Sorts paths into the config's slices: the parts of a project that are reviewed, and reused, as one.

import { matchAny, type PathMatcher } from "../config/glob.ts";
import { RISKS, type Slice } from "../config/schema.ts";

export const UNCATEGORIZED = "__uncategorized__";

export interface SliceGroup {
  id: string;
  risk: Slice["risk"];
  paths: string[];
}

/** Puts each path in the first slice that matches it. */
export class Slicer {
  readonly #matchers: readonly (readonly [string, PathMatcher])[];
  readonly #seen = new Map<string, string>();

  constructor(readonly slices: readonly Slice[]) {
    this.#matchers = slices.map(({ id, paths }) => [id, matchAny(paths)]);
  }

  sliceOf(path: string): string {
    const seen = this.#seen.get(path);
    if (seen !== undefined) return seen;
    const [id = UNCATEGORIZED] = this.#matchers.find(([, matches]) => matches(path)) ?? [];
    this.#seen.set(path, id);
    return id;
  }

  /** These slices, and every one that depends on them, however indirectly. */
  withDependants(ids: Iterable<string>): Set<string> {
    const reached = new Set(ids);
    // A set's iterator also visits what is added on the way.
    for (const id of reached) {
      for (const slice of this.slices) {
        if (slice.depends_on.includes(id)) reached.add(slice.id);
      }
    }
    return reached;
  }

  /** The slices that hold any of `paths`, highest risk first. */
  group(paths: Iterable<string>): SliceGroup[] {
    const members = Map.groupBy([...new Set(paths)].sort(), (path) => this.sliceOf(path));
    const groups: SliceGroup[] = [];
    for (const { id, risk } of [...this.slices, { id: UNCATEGORIZED, risk: "medium" as const }]) {
      const held = members.get(id);
      if (held) groups.push({ id, risk, paths: held });
    }
    return groups.sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
  }
}
