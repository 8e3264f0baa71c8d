// Recognises, by its content, a commit that brings in a record's work anew: a rebased or picked copy, or a squash.

import { committedChanges, mergeBase } from "../../git/history.ts";
import { type Commit, readMessage } from "../../git/log.ts";
import type { Change } from "../../git/version.ts";
import { keyFinder } from "../lines/line_keys.ts";
import { hasWords } from "../lines/match_edit.ts";
import { linesOfVersion, type WeaveLine } from "../lines/weave.ts";
import type { CommitGraph } from "./commit_graph.ts";
import type { HeldFile, HeldLines, Weaves } from "./held_lines.ts";

/** How many of some lines a commit adds. Lines are compared by their keys, so a formatter on the way hides nothing. */
export interface Overlap {
  found: number;
  share: number;
}

type KeysByPath = ReadonlyMap<string, ReadonlySet<string>>;

export interface Candidate {
  commit: Commit;
  /** With the record's lines. */
  overlap: Overlap;
  isOnDefaultBranch: boolean;
  /** Some branch holds the record's work already. */
  isHeld: boolean;
}

/** A rebase and a cherry-pick keep both. */
export function isSameWork(a: Commit, b: Commit): boolean {
  return a.authorship === b.authorship && a.subject === b.subject;
}

/** Judges commits against one record's. */
export class CopyFinder {
  readonly #keysOfFile = new Map<HeldFile, Set<string>>();

  constructor(private readonly graph: CommitGraph, private readonly weaves: Weaves, private readonly own: Commit) {}

  async overlap(held: HeldLines, commit: Commit): Promise<Overlap> {
    const whole = ({ path, version }: HeldFile): Change => ({ path, from: null, to: version });
    await this.weaves.load([...held.values()].map(whole));
    const keys = new Map([...held].map(([path, file]) => {
      const known = this.#keysOfFile.get(file) ??
        keysAt(path, this.weaves.of(whole(file)) ?? [], file.lines.map(([at = -1]) => at));
      this.#keysOfFile.set(file, known);
      return [path, known];
    }));
    return await this.#overlapWith(keys, commit);
  }

  /** A squash may hold corrections that this clone never saw, so it need not hold all of the lines, or even any. */
  async isCopy(candidate: Candidate): Promise<boolean> {
    const { graph, own } = this;
    const { commit, overlap, isOnDefaultBranch, isHeld } = candidate;
    if (isSameWork(commit, own) && overlap.found > 0) return true;
    // While the work has its branch, another branch that borrows from it decides nothing.
    if (!isOnDefaultBranch) return !isHeld && overlap.share > 0.5;
    if (this.#brings(graph.changesOf(own), candidate)) return true;

    const fork = await mergeBase(graph.repository, own.oid, [commit.oid]);
    const ofBranch = await committedChanges(graph.repository, fork, own.oid);
    const branchOverlap = await this.#overlapWith(await this.#changedKeys(ofBranch, "added"), commit);
    const message = await readMessage(graph.repository, commit.oid);
    const isNamed = message.includes(own.oid) ||
      message.split("\n").some((line) => line.replace(/^[\s*-]+| \(#\d+\)$/g, "") === own.subject);
    if (isNamed && (branchOverlap.found > 0 || !isHeld)) return true;
    if (!this.#brings(ofBranch, { ...candidate, overlap: branchOverlap })) return false;
    // It is this branch's squash, but the record's commit may have come too late for it.
    return overlap.found > 0 || !isHeld || await this.#lacksWhatWasRemoved(commit);
  }

  /** Whether the candidate has most of these changes, or makes the same files. */
  #brings(changes: readonly Change[], { commit, overlap: { found, share }, isHeld }: Candidate): boolean {
    const isNew = ({ from }: Change) => !from;
    const madeByCandidate = new Set(this.graph.changesOf(commit).filter(isNew).map(({ path }) => path));
    const made = changes.filter(isNew);
    const makesSameFiles = made.length > 0 && made.every(({ path }) => madeByCandidate.has(path));
    if (makesSameFiles && (found > 0 || !isHeld)) return true;
    return share > 0.5 || (share >= 0.25 && (found >= 3 || !isHeld));
  }

  async #lacksWhatWasRemoved(commit: Commit): Promise<boolean> {
    const removed = await this.#changedKeys(this.graph.changesOf(this.own), "removed");
    const touched = this.graph.changesOf(commit).filter(({ path }) => removed.get(path)?.size);
    const present = await this.#changedKeys(touched.map((change) => ({ ...change, from: null })), "added");
    return touched.length > 0 && [...present].every(([path, keys]) => keys.isDisjointFrom(removed.get(path) ?? keys));
  }

  async #overlapWith(keys: KeysByPath, commit: Commit): Promise<Overlap> {
    const added = await this.#changedKeys(this.graph.changesOf(commit).filter(({ path }) => keys.has(path)), "added");
    let [found, total] = [0, 0];
    for (const [path, wanted] of keys) {
      total += wanted.size;
      found += added.get(path)?.intersection(wanted).size ?? 0;
    }
    return { found, share: total > 0 ? found / total : 0 };
  }

  async #changedKeys(changes: readonly Change[], side: "added" | "removed"): Promise<KeysByPath> {
    await this.weaves.load(changes);
    return new Map(changes.map((change) => {
      const lines = linesOfVersion(this.weaves.of(change) ?? [], side === "added" ? 1 : 0);
      const places = lines.flatMap(({ addedIn, removedIn }, at) => addedIn === 1 || removedIn === 1 ? at : []);
      return [change.path, keysAt(change.path, lines, places)];
    }));
  }
}

/** Blank lines and brackets are in every commit, and so are left out. */
function keysAt(path: string, lines: readonly WeaveLine[], places: readonly number[]): Set<string> {
  const keyAt = keyFinder(path, lines);
  return new Set(places.map((at) => keyAt(at).whole).filter(hasWords));
}
