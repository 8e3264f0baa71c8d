// Picks out what this clone knows about one change, in the form in which it is published.

import type { Evidence, Numbered } from "../../evidence/evidence.ts";
import { placeAt } from "../../evidence/anchor.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import { findingIdsIn } from "../../evidence/fact_keys.ts";
import { changeIn, historiesOf, type History } from "../../evidence/history.ts";
import { holdsExactly } from "../../evidence/holds_change.ts";
import { Locator } from "../../evidence/locate.ts";
import { locateIn } from "../../evidence/reviewer_findings.ts";
import { gateOf } from "../../evidence/sources.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import type { FileRead, Reading, Ruling } from "../../store/formats/evidence.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";
import { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { blocked } from "../verdict/decide.ts";
import { asItStandsNow } from "../verdict/withdrawal.ts";
import type { ChangeToMerge } from "./change.ts";
import { sharedFact, sharedVerdict } from "./shareable.ts";
import { holdsJudgedChanges } from "./verdicts_on_change.ts";

export async function gatherEvidence(store: EvidenceStore, { subject }: ChangeToMerge): Promise<PublishedEvidence> {
  const { root } = store.workspace.repository;
  const evidence = await store.load(subject.value, { loop: null, worktree: store.worktree });
  const histories = historiesOf(evidence);
  const facts = await subject.evaluate((subject) => factsAbout(subject, evidence, histories));
  const verdicts = await verdictsAbout(store, subject);
  return {
    schema: 1,
    at: new Date().toISOString(),
    facts: facts.map(({ number, ...fact }) => ({ number, fact: sharedFact(fact, { histories, root }) })),
    verdicts: verdicts.map((verdict) => sharedVerdict(verdict, root)),
  };
}

/** The files that a reading saw just as the subject changes them. */
export function filesReadAsTheyStand(subject: Subject, reading: Reading): FileRead[] {
  if (reading.target !== null) return [];
  return reading.read.filter(({ path }) => {
    const change = changeIn(reading, path);
    return change !== undefined && holdsExactly(subject, change);
  });
}

/** The readings that stand for the subject, and all that is known of their findings and of any other that it holds. */
function factsAbout(
  subject: Subject,
  { facts, doubted }: Evidence,
  histories: ReadonlyMap<string, History>,
): Numbered<Reading | Ruling>[] {
  const readings = facts.filter((fact) => fact.kind === "reading");
  const standing = readings.filter((fact) =>
    !doubted.has(fact.number) && filesReadAsTheyStand(subject, fact).length > 0
  );
  const parts = new Set(standing.flatMap(({ parts }) => parts));
  const whole = new Set([...standing, ...readings.filter(({ packet_id }) => parts.has(packet_id))]);
  const locator = new Locator(subject, standing.at(-1)?.loop ?? null);
  const ids = findingsToPublish([...whole], histories, locator);

  return facts.flatMap((fact): Numbered<Reading | Ruling>[] => {
    if (fact.kind === "gate-run" || fact.target !== null) return [];
    if (fact.kind === "ruling") {
      const rulings = fact.rulings.filter(({ finding }) => ids.has(finding.id)).map((ruling) => {
        // A lost ruling may have taken this one back, and an earlier note may still have it.
        if (doubted.has(fact.number)) return { ...ruling, decision: "reopened" as const };
        // The version that was ruled on may be in no commit, and without it another clone could lose the lines.
        const { location, span, intact } = locator.follow({ ...ruling, fact });
        return intact && ruling.place.version ? { ...ruling, place: placeAt(subject, location, span) } : ruling;
      });
      return rulings.length > 0 ? [{ ...fact, rulings }] : [];
    }
    if (!whole.has(fact) && !findingIdsIn(fact).some((id) => ids.has(id))) return [];
    const isPublished = ({ id }: { id: string }) => ids.has(id);
    return [{
      ...fact,
      read: standing.includes(fact) ? filesReadAsTheyStand(subject, fact) : [],
      raised: fact.raised.filter(isPublished),
      mentions: fact.mentions.filter((mention) => whole.has(fact) || isPublished(mention)),
      fixes: fact.fixes.map((fix) => ({ ...fix, closed: fix.closed.filter(isPublished) }))
        .filter(({ closed }) => closed.length > 0),
    }];
  });
}

function findingsToPublish(
  readings: readonly Reading[],
  histories: ReadonlyMap<string, History>,
  locator: Locator,
): Set<string> {
  const ids = new Set(readings.flatMap(findingIdsIn));
  // Those that are fixed go too, since an earlier note may have them open.
  for (const [id, history] of histories) {
    const { finding } = history;
    if (gateOf(finding) === undefined && finding.target === null && locateIn(history, locator)) ids.add(id);
  }
  // A set also visits what is added to it, so the originals of duplicates bring theirs.
  for (const id of ids) {
    const { mentions = [], rulings = [] } = histories.get(id) ?? {};
    for (const { duplicate_of } of [...mentions, ...rulings]) if (duplicate_of) ids.add(duplicate_of);
  }
  return ids;
}

/** Of each acceptance, its verdicts on content that the subject holds. A FAIL goes too, since it may outweigh a PASS. */
async function verdictsAbout(store: EvidenceStore, subject: ChangeToMerge["subject"]): Promise<Verdict[]> {
  const found: Verdict[] = [];
  for (const acceptance of AcceptanceStore.all(store)) {
    const verdicts = verdictsOf(acceptance);
    const held = await subject.evaluate((subject) =>
      verdicts.filter((verdict) => holdsJudgedChanges(subject, verdict))
    );
    for (const verdict of held) found.push(await asItStandsNow(acceptance, verdict));
    // A verdict under a later revision ends those that were published under an earlier one.
    const [latest] = verdicts;
    const isOnSameFiles = latest?.covers.changes.some(([path]) => subject.value.changes.some((c) => c.path === path));
    if (latest && held.length === 0 && latest.charter.revision > 1 && isOnSameFiles) {
      found.push(await asItStandsNow(acceptance, latest));
    }
  }
  return found;
}

/** An approved amendment ends the verdicts before it. Other clones learn of that only from one under the new revision. */
function verdictsOf(acceptance: AcceptanceStore): Verdict[] {
  const verdicts = acceptance.verdicts();
  const ended = verdicts.length === 0 && acceptance.verdictBeforeAmendment();
  if (!ended) return verdicts;
  const decision = blocked(
    "overruled",
    "The charter has been amended since the last verdict",
    "rereview accept review",
  );
  return [{ ...ended, ...decision, charter: { ...ended.charter, revision: acceptance.revision } }];
}
