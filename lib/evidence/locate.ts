// Finds a finding in a subject: where its lines are now, and whether the subject holds the change it was raised on.

import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { Fact } from "../store/formats/evidence.ts";
import type { Place } from "../store/formats/finding.ts";
import { follow, type Sighting } from "./anchor.ts";
import { originOf, type TieInFact } from "./history.ts";
import { addedBlobOf, addsLines, holdsExactly, holdsPartOf } from "./holds_change.ts";

/** Each tie that is tried costs a diff. If an older one is missed, its file is read from the base again. */
const NEWEST_TIES_TRIED = 5;

export interface Located {
  /** The tie through which the subject holds the finding. */
  tie: TieInFact;
  sighting: Sighting;
  /** The subject holds the very version of a file that the tie was made on. */
  isExact: boolean;
}

/** Names the version of the file that a place is in. */
export function versionKey({ location, version }: Place): string {
  return `${version?.oid} ${location.file}`;
}

/** Serves one computation of a status. */
export class Locator {
  readonly #holdsExactly = askOfOrigin((change) => holdsExactly(this.subject, change));
  readonly #sharesPath = askOfOrigin(({ path }) => this.subject.changeOf(path) !== undefined);
  readonly #holdsPart = askOfOrigin((change, fact) => holdsPartOf(this.subject, change, this.#renameRule(fact)));
  readonly #hasMovedFile = new Map<Fact, boolean>();
  #addedBlobs: Set<string> | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly loop: string | null,
    private readonly onOtherBranches?: ReadonlySet<string>,
  ) {}

  /** Undefined when the subject holds none of the changes that the finding is tied to. `ties` are oldest first. */
  locate(ties: readonly TieInFact[]): Located | undefined {
    const { subject } = this;
    const exact = ties.findLast(({ fact }) => fact.snapshot_id === subject.id) ?? ties.findLast(this.#holdsExactly);
    if (exact) return { tie: exact, sighting: this.follow(exact), isExact: true };

    const newestOfThisLoop = ties.filter(({ fact }) => fact.loop === this.loop).slice(-1);
    const candidates = new Set([...newestOfThisLoop, ...ties.slice(-NEWEST_TIES_TRIED).reverse(), ...ties.slice(0, 1)]);
    let rewritten: Located | undefined;
    let isInBase = false;
    let hasCompared = false;
    for (const tie of candidates) {
      if (!this.#renameRule(tie.fact).mayBeRenamed && !this.#sharesPath(tie)) continue;
      // Pruning takes another loop's older versions. The doubt about those must not outweigh a comparison that was made.
      const canCompare = tie.fact.loop === this.loop || this.#canCompare(tie.place);
      if (hasCompared && !canCompare) continue;
      hasCompared ||= canCompare;
      const sighting = this.follow(tie);
      const addsItsLines = tie.on_added_lines && sighting.intact ? addsLines(subject, sighting) : undefined;
      // Lines that are there, and that the subject does not add, are in its base: the range starts after that change.
      if (addsItsLines === false) isInBase = true;
      else if (addsItsLines ?? this.#holdsPart(tie)) {
        if (sighting.intact) return { tie, sighting, isExact: false };
        const isOtherWork = tie.fact.loop !== this.loop && this.onOtherBranches?.has(versionKey(tie.place));
        if (!isOtherWork) rewritten ??= { tie, sighting, isExact: false };
      }
    }
    return isInBase ? undefined : rewritten;
  }

  follow({ place, fact }: Pick<TieInFact, "place" | "fact">): Sighting {
    return follow(this.subject, place, this.#renameRule(fact));
  }

  /** Whether the subject holds any part of the changes that a fact was about. */
  holdsPartOfFact(fact: Fact): boolean {
    return fact.changes.some((change) => holdsExactly(this.subject, change)) ||
      fact.changes.some((change) => holdsPartOf(this.subject, change, this.#renameRule(fact)));
  }

  #canCompare({ location: { file }, version }: Place): boolean {
    const now = file === null ? null : this.subject.versionAt(file);
    return !version || !now || this.subject.hunks(version, now) !== undefined;
  }

  /**
   * Looking for a new file under another name costs a search of all added files. Another loop is worth that only when
   * one of its new files is here, unchanged, under another name.
   */
  #renameRule(fact: Fact): { mayBeRenamed: boolean; isOwnWork: boolean } {
    if (fact.loop === this.loop) return { mayBeRenamed: true, isOwnWork: true };
    const addedHere = this.#addedBlobs ??= new Set(this.subject.changes.flatMap(addedBlobOf));
    const mayBeRenamed = this.#hasMovedFile.get(fact) ??
      fact.changes.some((change) =>
        !this.subject.changeOf(change.path) && addedBlobOf(change).some((oid) => addedHere.has(oid))
      );
    this.#hasMovedFile.set(fact, mayBeRenamed);
    return { mayBeRenamed, isOwnWork: false };
  }
}

/** Asks `holds` of the changes that a finding was raised on. Many findings share those, so each answer is kept. */
function askOfOrigin(holds: (change: ContentItem, fact: Fact) => boolean): (tie: TieInFact) => boolean {
  const answers = new Map<ContentItem | Fact, boolean>();
  const once = (key: ContentItem | Fact, ask: () => boolean) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer;
  };
  return (tie) => {
    const holdsAny = () => originOf(tie).some((change) => once(change, () => holds(change, tie.fact)));
    return tie.origin === null ? once(tie.fact, holdsAny) : holdsAny();
  };
}
