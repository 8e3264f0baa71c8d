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
    if (!this.#seen.has(path)) {
      this.#seen.set(
        path,
        this.#matchers.find(([, matches]) => matches(path))?.[0] ?? UNCATEGORIZED,
      );
    }
    return this.#seen.get(path)!;
  }

  /** These slices, and every one that depends on them, however indirectly. */
  withDependants(ids: Iterable<string>): Set<string> {
    const reached = new Set(ids);
    for (const id of reached) for (const slice of this.slices) if (slice.depends_on.includes(id)) reached.add(slice.id);
    return reached;
  }

  /** The slices that hold any of `paths`, highest risk first. */
  group(paths: Iterable<string>): SliceGroup[] {
    const members = Map.groupBy([...new Set(paths)].sort(), (path) => this.sliceOf(path));
    return [...this.slices, { id: UNCATEGORIZED, risk: "medium" as const }]
      .flatMap(({ id, risk }) => members.has(id) ? [{ id, risk, paths: members.get(id)! }] : [])
      .sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
  }
}
