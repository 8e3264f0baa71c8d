// Collects the facts that stand for the old findings of one worktree's loops, or of one acceptance.
//
// A later fact outranks an earlier one, so call the methods in the order in which they stand here.

import type { Subject } from "../../snapshot/subject.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import type { Fact, FactHeader, FindingRuling, Mention, Reading } from "../../store/formats/evidence.ts";
import type { Finding, Location } from "../../store/formats/finding.ts";
import type { LedgerFindingV1, LedgerV1 } from "../../store/formats/version_1.ts";
import { SELF } from "../evidence.ts";
import { describeFix } from "../fix.ts";
import { type DraftTie, settleTies } from "../new_fact.ts";
import { gateOf } from "../sources.ts";
import { contentOf, type OldContent, type Subjects } from "./contents.ts";
import type { NewIds } from "./ids.ts";
import { areInSamePlace, intactLocation, placeByHashes, tieOldFinding } from "./places.ts";

/** Stands for the agent, packet or loop that the old state does not name. */
export const UNNAMED = "version-1";

/** One old finding on one content. */
export interface Occurrence {
  old: LedgerFindingV1;
  content: OldContent;
  loop: string | null;
}

export interface OldMention extends Occurrence {
  answer: Mention["answer"];
  /** The finding that it repeats. */
  original?: LedgerFindingV1;
}

export interface OldFix extends Occurrence {
  reportedOn: OldContent | undefined;
  /** Who called it fixed, if that was not its own reviewer. */
  voice?: Voice;
}

export interface OldRuling extends Occurrence, Pick<FindingRuling, "decision" | "reason" | "by"> {
  at?: string;
  original?: LedgerFindingV1;
  /** It lasts only while its lines do, so it goes on the first of these contents that has them unchanged. */
  candidates?: readonly OldContent[];
}

export type Voice = Pick<Reading, "reviewer" | "basis" | "by">;

export function isOpen({ state, dismissed }: LedgerFindingV1): boolean {
  return (state === "new" || state === "persists") && !dismissed;
}

export class FactDrafts {
  readonly facts: Fact[] = [];
  readonly at = new Date().toISOString();

  constructor(
    readonly subjects: Subjects,
    private readonly ids: NewIds,
    readonly worktree: string,
    readonly acceptance: string | null,
  ) {}

  storedId(oldId: string): string {
    return this.ids.get(oldId)?.id ?? oldId;
  }

  /** The id that commands show for the finding in its own worktree or acceptance. */
  shownId(oldId: string): string {
    return this.ids.get(oldId)?.earlier_id?.id ?? this.storedId(oldId);
  }

  /** An acceptance's readings count only for that acceptance, so its id is part of their basis. */
  basisOf(oldBasis: string): string {
    return this.acceptance === null ? oldBasis : `${this.acceptance} ${oldBasis}`;
  }

  /** Findings that are only remembered, so that rules can be suggested from them. */
  async addPast(past: NonNullable<LedgerV1["closed"]>): Promise<void> {
    const blank = { severity: "medium", reason: "", suggestion: null, fails_gate: null, target: null } as const;
    const content = await contentOf({ base: null, target: null }, []);
    this.facts.push({
      ...this.#reading({ content, loop: UNNAMED }, [], { reviewer: UNNAMED, basis: UNNAMED, by: UNNAMED }),
      raised: past.map((old) => this.#finding({ ...blank, self_reviewed: false, first_seen: "", ...old })),
      fixes: [{ closed: past.map((old) => this.#closed(old)), files: [] }],
    });
  }

  /** One run for each gate and loop. */
  async addGateRuns(findings: readonly Occurrence[]): Promise<void> {
    for (const run of Map.groupBy(findings, ({ old, loop }) => `${old.source} ${loop}`).values()) {
      const open = run.filter(({ old }) => isOpen(old));
      const fixed = run.filter(({ old }) => old.state === "fixed" && !old.dismissed);
      const [first] = [...open, ...fixed];
      if (!first) continue;
      const reported = await this.subjects.evaluate(first.content, (subject) => {
        const tie = tierFor(subject, first.content);
        return open.map(({ old }) => ({ finding: this.#finding(old), place: tie(old).place }));
      });
      this.facts.push({
        ...this.#header(first, first.content.changes),
        kind: "gate-run",
        gate: gateOf(first.old) ?? "",
        reported,
        fixed: fixed.map(({ old }) => ({ finding: this.#finding(old), location: old.location })),
      });
    }
  }

  async addMentions(mentions: readonly OldMention[]): Promise<void> {
    for (const [first, group] of groups(mentions, ({ old }) => this.#voiceOf(old))) {
      await this.addReply(first, this.#voiceOf(first.old), group);
    }
  }

  /** One reading that vouches for no file. It ties these findings to the content. */
  async addReply(where: Omit<Occurrence, "old">, voice: Voice, mentions: readonly OldMention[]): Promise<void> {
    const { content } = where;
    const { changes, ties } = await this.subjects.evaluate(content, (subject) => {
      const tie = tierFor(subject, content);
      const drafts = mentions.map(({ old, answer, original }) => ({
        ...tie(old),
        ...this.#linkTo(original, old),
        id: this.storedId(old.id),
        answer,
        severity: old.severity,
      }));
      return settleTies(subject, drafts);
    });
    const listed = new Set(changes.map(({ path }) => path));
    const reportsAny = mentions.some(({ answer }) => answer === "reported");
    this.facts.push({
      ...this.#reading(where, changes, voice),
      other_changes: reportsAny ? content.changes.filter(({ path }) => !listed.has(path)) : null,
      raised: mentions.map(({ old }) => this.#finding(old)),
      mentions: ties,
    });
  }

  async addRulings(rulings: readonly OldRuling[]): Promise<void> {
    const located = await this.#locateLines(rulings);
    const placed = rulings.map((ruling) => ({ ...ruling, ...located.get(ruling) }));
    for (const [first, group] of groups(placed, ({ at }) => at)) {
      const { changes, ties } = await this.subjects.evaluate(first.content, (subject) => {
        const tie = tierFor(subject, first.content);
        const drafts = group.map(({ old, decision, reason, by, original, candidates, location }) => {
          const draft = { ...tie(old, location), ...this.#linkTo(original, old), decision, reason, by };
          // Other lines may stand in its place by now, and the ruling must not pass to them.
          if (candidates && !location) draft.place = placeByHashes(old);
          if (gateOf(old) !== undefined) draft.origin = [];
          return { ...draft, finding: this.#finding(old) };
        });
        return settleTies(subject, drafts);
      });
      this.facts.push({ ...this.#header(first, changes), at: first.at ?? this.at, kind: "ruling", rulings: ties });
    }
  }

  async addFixes(fixes: readonly OldFix[]): Promise<void> {
    const voiceOf = ({ voice, old }: OldFix) => voice ?? this.#voiceOf(old);
    for (const [first, group] of groups(fixes, (fix) => [voiceOf(fix), fix.reportedOn?.id])) {
      const { content, reportedOn } = first;
      const paths = new Set(group.map(({ old }) => old.location.file));
      const before = reportedOn?.changes ?? [];
      const files = await this.subjects.evaluate(content, (subject) => describeFix(subject, before, paths));
      this.facts.push({
        ...this.#reading(first, content.changes.filter(({ path }) => paths.has(path)), voiceOf(first)),
        raised: group.map(({ old }) => this.#finding(old)),
        fixes: [{ closed: group.map(({ old }) => this.#closed(old)), files }],
      });
    }
  }

  /** For each ruling, the first of its candidates in which its lines stand unchanged, if there is one. */
  async #locateLines(
    rulings: readonly OldRuling[],
  ): Promise<Map<OldRuling, { content: OldContent; location: Location }>> {
    const located = new Map<OldRuling, { content: OldContent; location: Location }>();
    for (let rank = 0;; rank++) {
      const left = rulings.filter((ruling) => ruling.old.anchor && !located.has(ruling) && ruling.candidates?.[rank]);
      if (left.length === 0) return located;
      for (const [content, some] of Map.groupBy(left, ({ candidates }) => candidates?.[rank])) {
        if (!content) continue;
        const found = await this.subjects.evaluate(content, (at) => some.map(({ old }) => intactLocation(at, old)));
        for (const [position, ruling] of some.entries()) {
          const location = found[position];
          if (location) located.set(ruling, { content, location });
        }
      }
    }
  }

  #finding(old: Omit<Finding, "earlier_id">): Finding {
    const { id, source, severity, problem, reason, suggestion, rule, fails_gate, self_reviewed, target } = old;
    const said = { source, severity, problem, reason, suggestion, rule, fails_gate, self_reviewed, target };
    return { id, ...this.ids.get(id), ...said, first_seen: old.first_seen };
  }

  #closed({ id, location }: Pick<LedgerFindingV1, "id" | "location">): { id: string; location: Location } {
    return { id: this.storedId(id), location };
  }

  #linkTo(original: LedgerFindingV1 | undefined, old: LedgerFindingV1): Pick<Mention, "duplicate_of" | "same_place"> {
    if (!original) return { duplicate_of: null, same_place: false };
    return { duplicate_of: this.storedId(original.id), same_place: areInSamePlace(old, original) };
  }

  #voiceOf({ source, reported_on, self_reviewed }: LedgerFindingV1): Voice {
    return { reviewer: source, basis: this.basisOf(reported_on?.basis ?? UNNAMED), by: self_reviewed ? SELF : UNNAMED };
  }

  #header({ content, loop }: Omit<Occurrence, "old">, changes: readonly ContentItem[]): FactHeader {
    const { at, worktree, acceptance } = this;
    const { id, base, target } = content;
    return { schema: 2, at, worktree, loop, acceptance, target, snapshot_id: id, base, changes: [...changes] };
  }

  #reading(where: Omit<Occurrence, "old">, changes: readonly ContentItem[], voice: Voice): Reading {
    return {
      ...this.#header(where, changes),
      ...voice,
      kind: "reading",
      packet_id: UNNAMED,
      parts: [],
      read: [],
      other_changes: null,
      raised: [],
      mentions: [],
      fixes: [],
    };
  }
}

/** Returns a function that ties findings to this content. */
function tierFor(subject: Subject, content: OldContent): (old: LedgerFindingV1, at?: Location) => DraftTie {
  const paths = new Set(content.changes.map(({ path }) => path));
  return (old, at) => tieOldFinding(subject, old, { known: at ?? content.locations.get(old.id), paths });
}

/** The occurrences that can share a fact, each group with its first member. */
function groups<T extends Occurrence>(items: readonly T[], alsoBy: (item: T) => unknown): [T, T[]][] {
  const grouped = Map.groupBy(items, (item) => JSON.stringify([item.content.id, item.loop, alsoBy(item)]));
  return [...grouped.values()].flatMap((group): [T, T[]][] => group[0] ? [[group[0], group]] : []);
}
