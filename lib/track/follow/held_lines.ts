// Carries a record's written lines from one commit to another, and says which of them the second has lost.

import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, sameVersion, type Version } from "../../git/version.ts";
import type { Correction, WrittenLines } from "../../store/formats/corrected_lines.ts";
import { type ChangedLine, hasWords, keyOf, lostRuns, matchEdit, matchReworded } from "../lines/match_edit.ts";
import { beforeAndAfter } from "../lines/trace.ts";
import { linesOfVersion, weaveAll, type WeaveLine } from "../lines/weave.ts";

/** In a commit of more files, only the new ones are searched for lines that have moved. */
const FILES_SEARCHED = 100;
const LINES_REMEMBERED = 300_000;

export type HeldFile = WrittenLines["files"][number];
/** Where one commit holds the written lines, by path. */
export type HeldLines = ReadonlyMap<string, HeldFile>;

export interface Loss extends Pick<Correction, "path" | "written" | "before" | "after"> {
  lines: WeaveLine[];
  /** The file is gone, or is as it was before the work. */
  isUndone: boolean;
}

/** Remembers the weave of each pair of versions, since the records of one branch meet the same commits. */
export class Weaves {
  readonly #known = new Map<string, WeaveLine[] | undefined>();

  #lines = 0;

  constructor(readonly store: ObjectStore) {}

  /** It never forgets, so its owner replaces it once it is full. */
  get isFull(): boolean {
    return this.#lines > LINES_REMEMBERED;
  }

  async load(changes: readonly Change[]): Promise<void> {
    const unknown = [...new Map(changes.map((change) => [pairKey(change), change]))]
      .filter(([key]) => !this.#known.has(key));
    if (unknown.length === 0) return;
    const weaves = await weaveAll(this.store, unknown.map(([, { from, to }]) => [from, to]));
    for (const [index, [key]] of unknown.entries()) this.#known.set(key, weaves[index]);
    for (const weave of weaves) this.#lines += weave?.length ?? 0;
  }

  /** Undefined if it is not text. */
  of(change: Change): WeaveLine[] | undefined {
    return this.#known.get(pairKey(change));
  }
}

function pairKey({ from, to }: Change): string {
  return `${from?.oid} ${to?.oid}`;
}

export interface Step {
  /** The new version of each file that may have changed. */
  versions: ReadonlyMap<string, Version | null>;
  /** What the commit changed in other files, to which lines may have moved. */
  others: readonly Change[];
  /** True for a line that an automatic fix replaced. It lives on in what took its place. */
  isAutomatic(path: string, line: WeaveLine): boolean;
}

export async function carryLines(
  held: HeldLines,
  { versions, others, isAutomatic }: Step,
  weaves: Weaves,
): Promise<{ held: HeldLines; losses: Loss[] }> {
  const own = [...held.values()].flatMap(({ path, version }): Change[] => {
    const to = versions.get(path);
    return to === undefined || sameVersion(version, to) ? [] : [{ path, from: version, to }];
  });
  if (own.length === 0) return { held, losses: [] };
  const elsewhere = others.filter(({ path, to }) => to && !own.some((change) => change.path === path));
  const searched = elsewhere.length > FILES_SEARCHED ? elsewhere.filter(({ from }) => !from) : elsewhere;
  const changes = [...own, ...searched.filter(({ path }) => !held.has(path))];
  await weaves.load(changes);

  // Two files with the same content share a weave, and each needs lines of its own.
  const edits = changes.flatMap((change) => {
    const weave = weaves.of(change)?.map((line) => ({ ...line }));
    return weave ? { ...change, weave, version: 1 } : [];
  });
  const numbers = new Map<WeaveLine, number[]>();
  for (const { path, weave } of edits) {
    const before = linesOfVersion(weave, 0);
    for (const [at = -1, ...written] of held.get(path)?.lines ?? []) {
      const line = before[at];
      if (line) numbers.set(line, written);
    }
  }

  const uses = Map.groupBy([...numbers.values()].flat(), (number) => number);
  const isSplit = (number: number) => (uses.get(number)?.length ?? 0) > 1;

  const { files, sources } = matchEdit(edits);
  const losses: Loss[] = [];
  for (const { file: { path, to }, hunks } of files.filter(({ file }) => held.has(file.path))) {
    const hasMoved = hunks.some(({ removed }) => removed.some(({ match }) => match === "moved"));
    const isUndone = !hasMoved && (!to || sameVersion(to, held.get(path)?.base));
    for (const hunk of hunks) {
      const automatic = new Set(hunk.removed.filter(({ line, match }) => !match && isAutomatic(path, line)));
      matchReworded({ removed: [...automatic], added: hunk.added }, sources);
      const isLost = (removed: ChangedLine) => numbers.has(removed.line) && !automatic.has(removed);
      // A diff cannot tell one statement's closing bracket from the next one's.
      const writtenIn = (removed: ChangedLine) =>
        (numbers.get(removed.line) ?? []).filter((number) => hasWords(keyOf(removed)) || !isSplit(number));
      for (const run of lostRuns(hunk)) {
        const lost = run.filter(isLost);
        const lines = lost.map(({ line }) => line);
        const written = lost.flatMap(writtenIn);
        if (written.length > 0) losses.push({ path, written, lines, isUndone, ...beforeAndAfter(lost, hunk) });
      }
    }
  }

  const next = new Map(held);
  for (const { path } of own) next.delete(path);
  for (const { path, from, to, weave } of edits) {
    const lines = linesOfVersion(weave, 1).flatMap((line, at) => {
      const written = new Set([line, ...sources.get(line) ?? []].flatMap((form) => numbers.get(form) ?? []));
      return written.size > 0 ? [[at, ...written]] : [];
    });
    const { base } = held.get(path) ?? { base: from };
    if (to && lines.length > 0) next.set(path, { path, base, version: to, lines });
  }
  return { held: next, losses };
}
