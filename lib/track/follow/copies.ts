// Recognises, by its content, a commit that brings in a record's work anew: a rebased or picked copy, or a squash.

import type { Commit } from "../../git/log.ts";
import type { Change } from "../../git/version.ts";
import { keyFinder } from "../lines/line_keys.ts";
import { hasWords } from "../lines/match_edit.ts";
import { linesOfVersion, type WeaveLine } from "../lines/weave.ts";
import type { HeldFile, HeldLines, Weaves } from "./held_lines.ts";

/** How much of some held lines a commit adds. */
export interface Overlap {
  found: number;
  share: number;
}

/** Lines are compared by their keys, so that a formatter on the way hides nothing. */
export class OverlapFinder {
  readonly #keysOfFile = new Map<HeldFile, string[]>();

  constructor(private readonly weaves: Weaves) {}

  async overlap(held: HeldLines, changes: readonly Change[]): Promise<Overlap> {
    const whole = ({ path, version }: HeldFile): Change => ({ path, from: null, to: version });
    const touched = changes.filter(({ path }) => held.has(path));
    await this.weaves.load([...touched, ...[...held.values()].map(whole)]);
    let [found, total] = [0, 0];
    for (const file of held.values()) {
      const keys = this.#keysOfFile.get(file) ?? heldKeys(file, this.weaves.of(whole(file)) ?? []);
      this.#keysOfFile.set(file, keys);
      total += keys.length;
      const change = touched.find(({ path }) => path === file.path);
      const added = change ? addedKeys(file.path, this.weaves.of(change) ?? []) : new Set();
      found += keys.filter((key) => added.has(key)).length;
    }
    return { found, share: total > 0 ? found / total : 0 };
  }
}

function heldKeys({ path, lines }: HeldFile, weave: readonly WeaveLine[]): string[] {
  const keyAt = keyFinder(path, weave);
  return [...new Set(lines.map(([at = -1]) => keyAt(at).whole))].filter(hasWords);
}

function addedKeys(path: string, weave: readonly WeaveLine[]): Set<string> {
  const lines = linesOfVersion(weave, 1);
  const keyAt = keyFinder(path, lines);
  return new Set(lines.flatMap(({ addedIn }, at) => addedIn === 1 ? keyAt(at).whole : []));
}

/** A rebase and a cherry-pick keep both. */
export function isSameWork(a: Commit, b: Commit): boolean {
  return a.authorship === b.authorship && a.subject === b.subject;
}

export interface CopyEvidence extends Overlap {
  /** It has the author, time and subject of the record's commit. */
  isSameWork: boolean;
  isOnDefaultBranch: boolean;
  /** Some branch holds the record's work already. */
  isHeld: boolean;
  /** It makes every file that the record's commit made, and there are some. */
  makesSameFiles: boolean;
  /** It is the squash of a later commit of the same branch. */
  tookLaterWork: boolean;
}

/** A squash may hold corrections that this clone never saw, so it need not hold all of the lines. */
export function isCopy(evidence: CopyEvidence): boolean {
  const { found, share, isOnDefaultBranch, isHeld } = evidence;
  if (evidence.tookLaterWork || (evidence.isSameWork && found > 0)) return true;
  // While the work has its branch, another branch that borrows from it decides nothing.
  if (!isOnDefaultBranch) return !isHeld && share > 0.5;
  if (evidence.makesSameFiles && (found > 0 || !isHeld)) return true;
  return share > 0.5 || (share >= 0.25 && (found >= 3 || !isHeld));
}
