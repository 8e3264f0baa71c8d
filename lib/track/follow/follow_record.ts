// Follows one record's written lines through the commits after its own, until the default branch has taken them.

import { committedChanges } from "../../git/history.ts";
import type { Commit } from "../../git/log.ts";
import type { Version } from "../../git/version.ts";
import type { Correction, WrittenLines } from "../../store/formats/corrected_lines.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import type { WeaveLine } from "../lines/weave.ts";
import { type CommitRemovals, hashOfLine } from "../records/removals.ts";
import type { CommitGraph } from "./commit_graph.ts";
import { CopyFinder, isSameWork, type Overlap } from "./copies.ts";
import { carryLines, type HeldLines, type Loss, type Weaves } from "./held_lines.ts";
import { defaultRefsFor, findLanding, firstOnDefault } from "./landing.ts";

const TIPS_KEPT = 10;

/** What all of a repository's records are followed with. */
export interface Surroundings {
  graph: CommitGraph;
  weaves: Weaves;
  removals: readonly CommitRemovals[];
  /** For each squash that was found: the commits that it is known to hold. */
  squashed: Map<string, Set<string>>;
}

export interface Followed extends Pick<WrittenLines, "tips" | "taken_by"> {
  outcome: "open" | "merged" | "abandoned";
  /** Oldest first. A line that two branches change is in two of them. */
  corrections: Correction[];
}

/** As `git revert` and the hosts' buttons word it, or by the convention `revert: …`. */
export function isRevert({ subject }: Commit): boolean {
  return /^revert\b/i.test(subject) && !/^Revert "Revert "/.test(subject);
}

export class RecordFollower {
  readonly #held = new Map<string, HeldLines>();
  /** The commits that bring the work in, each with the commit whose lines it takes. The record's own has none. */
  readonly #starts = new Map<string, Commit | undefined>();
  readonly #ownCommits = new Set<string>();
  readonly #corrections = new Map<string, Correction[]>();
  readonly #graph: CommitGraph;
  readonly #copies: CopyFinder;
  #holders: Set<string>;

  constructor(
    private readonly around: Surroundings,
    private readonly record: { commit: Commit; branch: RecordMeta["branch"]; written: WrittenLines },
  ) {
    const { oid } = record.commit;
    this.#graph = around.graph;
    this.#copies = new CopyFinder(around.graph, around.weaves, record.commit);
    this.#held.set(oid, new Map(record.written.files.map((file) => [file.path, file])));
    this.#starts.set(oid, undefined);
    this.#ownCommits.add(oid);
    this.#holders = this.#graph.descendants([oid]);
  }

  async follow(): Promise<Followed> {
    const graph = this.#graph;
    const { commit, branch, written } = this.record;
    const earlier = graph.ancestors(commit.oid);
    const later = graph.commits.filter(({ oid, committedAt }) =>
      !earlier.has(oid) && (committedAt >= commit.committedAt || this.#holders.has(oid))
    );
    await graph.loadChanges([commit, ...later]);
    // A rebase brings the branch's earlier commits first, and they must not be taken for its squash.
    await this.#findCopies(later, (other) => isSameWork(other, commit));
    await this.#findCopies(later, (other) => !isSameWork(other, commit));

    const work = { commit, branch, holders: this.#holders, ownCommits: this.#ownCommits, earlierTips: written.tips };
    const { last, isBefore } = await findLanding(graph, work);
    const holders = later.filter(({ oid }) => this.#holders.has(oid));
    // A revert of merged work may itself never be merged.
    const counted = holders.filter((holder) => isBefore(holder) || (isRevert(holder) && graph.isOnDefault(holder)));
    await this.#carryThrough(holders.slice(0, holders.findLastIndex((holder) => counted.includes(holder)) + 1));
    const corrections = counted.flatMap(({ oid }) => this.#corrections.get(oid) ?? []);
    if (last) return { outcome: "merged", corrections, tips: [], taken_by: last.oid };

    const tips = this.#heldTips();
    if (tips.length > 0) return { outcome: "open", corrections, tips: tips.slice(0, TIPS_KEPT), taken_by: null };
    return { outcome: "abandoned", corrections, tips: written.tips, taken_by: null };
  }

  #heldTips(): string[] {
    return [...new Set(this.#graph.tips.byName.values())].filter((oid) => this.#holders.has(oid));
  }

  async #findCopies(later: readonly Commit[], isWanted: (commit: Commit) => boolean): Promise<void> {
    const graph = this.#graph;
    const { commit: own, branch } = this.record;
    const onDefault = new Set(defaultRefsFor(graph, branch).flatMap((ref) => graph.firstParents(ref)));
    let landed = firstOnDefault(graph, { branch, holders: this.#holders });
    for (const [index, commit] of later.entries()) {
      if (landed) return;
      if (!isWanted(commit) || this.#holders.has(commit.oid) || commit.parents.length > 1) continue;
      // Commits of one second are in no sure order.
      const before = later.filter(({ oid, committedAt }, at) =>
        this.#holders.has(oid) && (at < index || committedAt === commit.committedAt)
      );
      await this.#carryThrough(before);
      const isSame = isSameWork(commit, own);
      const best = await this.#closestTo(commit, isSame ? [...before.toReversed(), own] : [own, ...before]);
      if (!best) continue;
      const { source, overlap } = best;
      const candidate = {
        commit,
        overlap,
        isOnDefaultBranch: onDefault.has(commit),
        isHeld: this.#heldTips().length > 0,
      };
      const tookLaterWork = this.around.squashed.get(commit.oid)?.has(own.oid);
      if (!tookLaterWork && !await this.#copies.isCopy(candidate)) continue;
      this.#starts.set(commit.oid, source);
      this.#holders = graph.descendants(this.#starts.keys());
      if (isSame) this.#ownCommits.add(commit.oid);
      else if (onDefault.has(commit) && !this.around.squashed.has(commit.oid)) {
        this.around.squashed.set(commit.oid, graph.ancestors(own.oid));
      }
      landed = firstOnDefault(graph, { branch, holders: this.#holders });
    }
  }

  /** Of `sources`, the last that has most of its lines in `commit`. Undefined if `commit` touches no file of theirs. */
  async #closestTo(commit: Commit, sources: readonly Commit[]) {
    const changes = this.#graph.changesOf(commit);
    let best: { source: Commit; overlap: Overlap } | undefined;
    const tried = new Set<HeldLines>();
    for (const source of sources.toReversed()) {
      const held = this.#held.get(source.oid);
      if (!held || tried.has(held)) continue;
      tried.add(held);
      if (!changes.some(({ path }) => held.has(path))) continue;
      const overlap = await this.#copies.overlap(held, commit);
      if (!best || overlap.share > best.overlap.share) best = { source, overlap };
    }
    return best;
  }

  async #carryThrough(commits: readonly Commit[]): Promise<void> {
    for (const commit of commits) await this.#carryTo(commit);
  }

  async #carryTo(commit: Commit): Promise<void> {
    if (this.#held.has(commit.oid)) return;
    const graph = this.#graph;
    const copied = this.#starts.get(commit.oid);
    const source = copied ?? graph.get(commit.parents.find((parent) => this.#holders.has(parent)));
    if (!source) return;
    await this.#carryTo(source);
    const before = this.#held.get(source.oid) ?? new Map();
    const others = graph.changesOf(commit);
    const isChild = source.oid === commit.parents[0];
    const changes = isChild || before.size === 0
      ? others
      : await committedChanges(graph.repository, source.oid, commit.oid);
    const removalOf = this.#removalFinder(commit, copied !== undefined);
    const { held, losses } = await carryLines(before, {
      versions: new Map<string, Version | null>(changes.map(({ path, to }) => [path, to])),
      others,
      isAutomatic: (path, line) => removalOf(path, line)?.by === "auto_fix",
    }, this.around.weaves);
    this.#held.set(commit.oid, held);
    // The commit at which a shallow clone ends holds the work, and also whatever was changed after its merge.
    if (graph.repository.shallow && commit.parents.length === 0) return;
    this.#corrections.set(commit.oid, losses.map((loss) => correctionOf(loss, commit, removalOf)));
  }

  /** A copy may stand for several commits that were made here, so any of their notes can speak for it. */
  #removalFinder(commit: Commit, isCopied: boolean): RemovalFinder {
    const notes = this.around.removals.filter(({ authorship, committedAt }) => {
      if (committedAt < this.record.commit.committedAt || committedAt > commit.committedAt) return false;
      return isCopied || authorship === commit.authorship;
    });
    const exact = notes.filter((note) => note.commit === commit.oid);
    let byLine: Map<string, Removal> | undefined;
    return (path, line) => {
      byLine ??= new Map(
        (exact.length > 0 && !isCopied ? exact : notes).flatMap(({ removals }) => removals).flatMap((removal) =>
          removal.lines.map((hash): [string, Removal] => [`${hash} ${removal.path}`, removal])
        ),
      );
      return byLine.get(`${hashOfLine(line)} ${path}`);
    };
  }
}

type Removal = CommitRemovals["removals"][number];
type RemovalFinder = (path: string, line: WeaveLine) => Removal | undefined;

function correctionOf({ lines, isUndone, ...loss }: Loss, commit: Commit, removalOf: RemovalFinder): Correction {
  const removals = lines.flatMap((line) => removalOf(loss.path, line) ?? []);
  const by = removals[0]?.by;
  return {
    ...loss,
    stage: isUndone || isRevert(commit) ? "thrown_away" : "before_merge",
    by: by && by !== "auto_fix" ? by : "follow_up",
    commit: commit.oid,
    asked: [...new Set(removals.map(({ asked }) => asked))].filter(Boolean).join("\n\n"),
  };
}
