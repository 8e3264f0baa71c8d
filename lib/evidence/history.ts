// Sorts the facts by the finding that they speak of.

import type { ContentItem } from "../store/formats/content.ts";
import type { Fact, FindingRuling, Fix, Mention, Reading, Ruling, Tie } from "../store/formats/evidence.ts";
import type { Finding, FindingSeverity, Location } from "../store/formats/finding.ts";
import type { Evidence, Numbered } from "./evidence.ts";
import { worseOf } from "./sources.ts";

/** A tie together with the fact that holds it. */
export interface TieInFact extends Tie {
  fact: Numbered;
}

export interface MentionInReading extends Mention {
  fact: Numbered<Reading>;
}

export interface RulingInFact extends FindingRuling {
  fact: Numbered<Ruling>;
}

export interface Closure {
  fact: Numbered<Reading>;
  fix: Fix;
  location: Location;
  intact?: boolean;
}

/** All that readings and rulings say of one finding, oldest first. */
export interface History {
  finding: Finding;
  mentions: MentionInReading[];
  closures: Closure[];
  rulings: RulingInFact[];
}

/** By the finding's stored id. A finding whose own reading is lost has none, unless a ruling repeats it. */
export function historiesOf({ facts, doubted }: Evidence): Map<string, History> {
  const histories = new Map<string, History>();
  for (const finding of facts.flatMap(findingsDefinedBy)) {
    if (!histories.has(finding.id)) histories.set(finding.id, { finding, mentions: [], closures: [], rulings: [] });
  }
  for (const fact of facts) {
    if (fact.kind === "reading") {
      for (const mention of fact.mentions) histories.get(mention.id)?.mentions.push({ ...mention, fact });
      for (const fix of fact.fixes) {
        for (const { id, ...closed } of fix.closed) histories.get(id)?.closures.push({ fact, fix, ...closed });
      }
    } else if (fact.kind === "ruling" && !doubted.has(fact.number)) {
      for (const ruling of fact.rulings) histories.get(ruling.finding.id)?.rulings.push({ ...ruling, fact });
    }
  }
  return histories;
}

function findingsDefinedBy(fact: Fact): readonly Finding[] {
  if (fact.kind === "reading") return fact.raised;
  return fact.kind === "ruling" ? fact.rulings.map(({ finding }) => finding) : [];
}

/** Lowering a severity must not be a way to close a finding, so the worst one stands. */
export function severityOf({ finding, mentions }: History): FindingSeverity {
  return mentions.reduce((worst, { severity }) => worseOf(worst, severity), finding.severity);
}

const changesByPath = new WeakMap<Fact, Map<string, ContentItem>>();

export function changeIn(fact: Fact, path: string): ContentItem | undefined {
  const changes = changesByPath.get(fact) ?? new Map(fact.changes.map((change) => [change.path, change]));
  changesByPath.set(fact, changes);
  return changes.get(path);
}

/** The changes that the finding was raised on, as they stood in the tie's fact. */
export function originOf({ fact, origin }: TieInFact): readonly ContentItem[] {
  return origin === null ? fact.changes : origin.flatMap((path) => changeIn(fact, path) ?? []);
}
