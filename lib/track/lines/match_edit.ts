// Looks into one edit of some files, and finds the removed lines that live on in added ones: reformatted, or moved.

import { keyFinder, type LineKey } from "./line_keys.ts";
import type { WeaveLine } from "./weave.ts";

/** These bound the work on a file of many similar lines. */
const CANDIDATES_TRIED = 100;
const LONGEST_STATEMENT = 500;
/** Shorter runs turn up in two places by chance. */
const MOVED_LINES = 3;
const MOVED_LETTERS = 20;

/** The edit that made `version` of the weave. */
export interface FileEdit {
  path: string;
  weave: readonly WeaveLine[];
  version: number;
}

/** One version of a file. */
interface Side {
  lines: WeaveLine[];
  keyAt(at: number): LineKey;
  /** The lines that the other version lacks, by their place. */
  changed: Map<number, ChangedLine>;
}

export interface ChangedLine {
  line: WeaveLine;
  side: Side;
  at: number;
  /** How it relates to a line of the other version, if it does. */
  match?: "reformatted" | "moved" | "replaced";
}

export interface EditHunk {
  removed: ChangedLine[];
  added: ChangedLine[];
}

export interface MatchedEdit<File> {
  files: { file: File; hunks: EditHunk[] }[];
  /** For a line of the new version: the lines of the old one that live on in it. */
  sources: Map<WeaveLine, WeaveLine[]>;
}

type Sources = MatchedEdit<unknown>["sources"];

export function matchEdit<File extends FileEdit>(edits: readonly File[]): MatchedEdit<File> {
  const files = edits.map((file) => ({ file, hunks: hunksOf(file) }));
  const sources: Sources = new Map();
  const all = files.flatMap(({ hunks }) => hunks);
  if (!all.some(({ removed }) => removed.length > 0) || !all.some(({ added }) => added.length > 0)) {
    return { files, sources };
  }
  for (const { hunks } of files) matchReformatted(hunks, sources);
  matchMoved(all, sources);
  for (const { hunks } of files) matchStrayBrackets(hunks, sources);
  return { files, sources };
}

export function keyOf({ side, at }: ChangedLine): string {
  return side.keyAt(at).whole;
}

/** False for a blank line, and for one of brackets alone. */
export function hasWords(key: string): boolean {
  return /\0.*[\p{L}\p{N}]/su.test(key);
}

/** The runs of removed lines that live on nowhere. Blank lines alone are formatting, and make no run. */
export function lostRuns({ removed }: EditHunk): ChangedLine[][] {
  const runs: ChangedLine[][] = [[]];
  for (const line of removed) {
    if (line.match) runs.push([]);
    else runs.at(-1)?.push(line);
  }
  return runs.filter((run) => run.some((line) => keyOf(line) !== ""));
}

/**
 * Takes what is new in a hunk for a rewording of what is lost, as a formatter's or a fixer's lines are. Each line goes
 * with the line of the other side that shares its rarest words.
 */
export function matchReworded({ removed, added }: EditHunk, sources: Sources): void {
  const [lost = [], gained = []] = [removed, added].map((lines) => lines.filter((line) => !line.match && keyOf(line)));
  if (lost.length === 0 || gained.length === 0) return;
  for (const [to, from] of closestLines(gained, lost)) link(from, to, { match: "replaced", sources });
  for (const [from, to] of closestLines(lost, gained)) {
    if (!from.match) link(from, to, { match: "replaced", sources });
  }
}

/** A line that shares no word goes with the line before it, or where both sides are as long, with its opposite. */
function closestLines(lines: readonly ChangedLine[], others: readonly ChangedLine[]): [ChangedLine, ChangedLine][] {
  const wordsOf = ({ side, at }: ChangedLine) => new Set(side.keyAt(at).whole.match(/[\p{L}\p{N}_]+/gu));
  const places = Map.groupBy(
    others.flatMap((other, at) => [...wordsOf(other)].map((word) => ({ word, at }))),
    ({ word }) => word,
  );
  let closest = 0;
  return lines.flatMap((line, index) => {
    const expected = lines.length === others.length ? index : closest;
    const scores = new Map([[expected, 0]]);
    for (const word of wordsOf(line)) {
      const found = places.get(word) ?? [];
      if (found.length > CANDIDATES_TRIED) continue;
      for (const { at } of found) scores.set(at, (scores.get(at) ?? 0) + 1 / found.length);
    }
    const ranked = [...scores].sort(([a, aScore], [b, bScore]) =>
      bScore - aScore || Math.abs(a - expected) - Math.abs(b - expected)
    );
    closest = ranked[0]?.[0] ?? expected;
    const other = others[closest];
    return other ? [[line, other]] : [];
  });
}

function hunksOf({ path, weave, version }: FileEdit): EditHunk[] {
  const newSide = (): Side => {
    const lines: WeaveLine[] = [];
    return { lines, keyAt: keyFinder(path, lines), changed: new Map() };
  };
  const [before, after] = [newSide(), newSide()];
  const hunks: EditHunk[] = [];
  let hunk: EditHunk | undefined;
  for (const line of weave) {
    if (line.addedIn > version || line.removedIn < version) continue;
    if (line.addedIn < version && line.removedIn > version) {
      before.lines.push(line);
      after.lines.push(line);
      hunk = undefined;
      continue;
    }
    if (!hunk) hunks.push(hunk = { removed: [], added: [] });
    const side = line.addedIn === version ? after : before;
    const changed = { line, side, at: side.lines.length };
    side.lines.push(line);
    side.changed.set(changed.at, changed);
    (side === after ? hunk.added : hunk.removed).push(changed);
  }
  return hunks;
}

type Place = Pick<ChangedLine, "side" | "at">;

function link(from: Place, to: Place, { match, sources }: { match: ChangedLine["match"]; sources: Sources }): void {
  const [old, now] = [from.side.lines[from.at], to.side.lines[to.at]];
  if (!old || !now || old === now) return;
  sources.set(now, [...sources.get(now) ?? [], old]);
  for (const { side, at } of [from, to]) {
    const changed = side.changed.get(at);
    if (changed) changed.match ??= match;
  }
}

/** Added lines by some key of theirs. It hands out only those that are still unmatched, in their order. */
class Candidates {
  readonly #byKey = new Map<string, Set<ChangedLine>>();

  constructor(lines: readonly ChangedLine[], keyOfLine: (line: ChangedLine) => string) {
    for (const [key, group] of Map.groupBy(lines, keyOfLine)) this.#byKey.set(key, new Set(group));
  }

  *with(key: string): Generator<ChangedLine, undefined> {
    const lines = this.#byKey.get(key) ?? new Set();
    let tried = 0;
    for (const line of lines) {
      if (line.match) lines.delete(line);
      else if (tried++ < CANDIDATES_TRIED) yield line;
      else return;
    }
  }
}

function openingOf({ side, at }: Place, tokens: number): string {
  return side.keyAt(at).tokens.slice(0, tokens).join("\0");
}

function matchReformatted(hunks: readonly EditHunk[], sources: Sources): void {
  if (!hunks.some(({ removed }) => removed.length > 0)) return;
  const inFile = hunks.flatMap(({ added }) => added);
  const byTwoTokens = new Candidates(inFile, (line) => openingOf(line, 2));
  const byOneToken = new Candidates(inFile, (line) => openingOf(line, 1));
  for (const { removed, added } of hunks) {
    const byKey = new Candidates(added, keyOf);
    for (const old of removed) {
      if (old.match) continue;
      const same = byKey.with(keyOf(old)).next().value;
      if (same) link(old, same, { match: "reformatted", sources });
      if (same || keyOf(old) === "") continue;
      // Git may have cut a statement's new lines into several hunks, so the whole file is searched.
      const isOneToken = old.side.keyAt(old.at).tokens.length === 1;
      const candidates = isOneToken
        ? byOneToken.with(openingOf(old, 1))
        : [...byTwoTokens.with(openingOf(old, 2)), ...byTwoTokens.with(openingOf(old, 1))];
      for (const candidate of candidates) {
        const pairs = rebrokenLines(old, candidate);
        for (const [from, to] of pairs) link(from, to, { match: "reformatted", sources });
        if (pairs.length > 0) break;
      }
    }
  }
}

/** If the same tokens start at both places and only their line breaks differ: each pair of lines that share some. */
function rebrokenLines(from: Place, to: Place): [Place, Place][] {
  if (from.side.keyAt(from.at).depth !== to.side.keyAt(to.at).depth) return [];
  const textAt = ({ side, at }: Place) => side.keyAt(at).tokens.map((token) => `${token}\0`).join("");
  const pairs: [Place, Place][] = [];
  let [old, now] = [from, to];
  let [oldRest, newRest] = [textAt(old), textAt(now)];
  while (pairs.length < LONGEST_STATEMENT && old.at < old.side.lines.length && now.at < now.side.lines.length) {
    pairs.push([old, now]);
    if (oldRest === newRest) return pairs.length > 1 ? pairs : [];
    if (newRest.startsWith(oldRest)) {
      newRest = newRest.slice(oldRest.length);
      old = { side: old.side, at: old.at + 1 };
      oldRest = textAt(old);
    } else if (oldRest.startsWith(newRest)) {
      oldRest = oldRest.slice(newRest.length);
      now = { side: now.side, at: now.at + 1 };
      newRest = textAt(now);
    } else break;
  }
  return [];
}

/** Within a file or to another, which is also how a renamed file is followed. */
function matchMoved(hunks: readonly EditHunk[], sources: Sources): void {
  if (hunks.every(({ removed }) => removed.every(({ match }) => match))) return;
  const byKey = new Candidates(hunks.flatMap(({ added }) => added), keyOf);
  for (const { removed } of hunks) {
    // In a file that has moved, even a short run is no chance.
    const movedTo = new Set<Side>();
    for (const isSecondLook of [false, true]) {
      for (const old of removed) {
        if (old.match || !(isSecondLook || hasWords(keyOf(old)))) continue;
        for (const candidate of byKey.with(keyOf(old))) {
          const run = equalRun(old, candidate);
          const isMove = isSecondLook ? movedTo.has(candidate.side) : run.length === removed.length || isLong(run);
          if (!isMove) continue;
          for (const [from, to] of run) link(from, to, { match: "moved", sources });
          if (candidate.side.changed.size === candidate.side.lines.length) movedTo.add(candidate.side);
          break;
        }
      }
      if (movedTo.size === 0) break;
    }
  }
}

function isLong(run: readonly [ChangedLine, ChangedLine][]): boolean {
  if (run.filter(([old]) => hasWords(keyOf(old))).length >= MOVED_LINES) return true;
  return run.map(([old]) => keyOf(old)).join("").replace(/[^\p{L}\p{N}]/gu, "").length >= MOVED_LETTERS;
}

/** The unmatched lines around these two that are equal, pair by pair. */
function equalRun(old: ChangedLine, now: ChangedLine): [ChangedLine, ChangedLine][] {
  const run: [ChangedLine, ChangedLine][] = [[old, now]];
  for (const direction of [-1, 1]) {
    for (let offset = direction;; offset += direction) {
      const [from, to] = [old.side.changed.get(old.at + offset), now.side.changed.get(now.at + offset)];
      if (!from || !to || from.match || to.match || keyOf(from) !== keyOf(to)) break;
      run.push([from, to]);
    }
  }
  return run;
}

/** Among many changed lines a diff pairs brackets at random, and leaves one removed here and its like added there. */
function matchStrayBrackets(hunks: readonly EditHunk[], sources: Sources): void {
  const strays = hunks.flatMap(lostRuns).filter((run) => !run.some((line) => hasWords(keyOf(line)))).flat();
  if (strays.length === 0) return;
  const byKey = new Candidates(hunks.flatMap(({ added }) => added), keyOf);
  for (const old of strays) {
    const same = byKey.with(keyOf(old)).next().value;
    if (same) link(old, same, { match: "reformatted", sources });
  }
}
