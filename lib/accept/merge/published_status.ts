// Computes a change's status from published evidence, under the policy of its base branch.

import { type Definitions, differingDefinitions, nameOfReviewer } from "../../config/definitions.ts";
import { matchAny } from "../../config/glob.ts";
import { LOCAL_OVERRIDE_FILE } from "../../config/load.ts";
import { type Numbered, type Policy, SELF } from "../../evidence/evidence.ts";
import { historiesOf } from "../../evidence/history.ts";
import { versionKey } from "../../evidence/locate.ts";
import { computeStatus, type Status } from "../../evidence/status.ts";
import { BUILT_IN_REVIEWERS, OWN_REVIEWER_PREFIX } from "../../review/reviewers.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { Fact, Reading } from "../../store/formats/evidence.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";
import { someOf } from "../../wording.ts";
import { filesReadAsTheyStand } from "./gather_evidence.ts";
import type { MergePolicy, PolicyForChange } from "./merge_policy.ts";

/** Either of the two reads all of a change by the repository's standards. A charter's profile may have only the second. */
const [STANDARDS_REVIEWER, , GENERIC_REVIEWER] = BUILT_IN_REVIEWERS;

/** The basis of every reading that the policy accepts. Their own differ, as with each spec and each release's prompts. */
const ACCEPTED_BASIS = "accepted";
/** The loop of the rulings that were made while this very change was reviewed. */
const THIS_CHANGE = "this change";

/** Why some evidence does not count, and how to get evidence that does. */
export interface Refusal {
  reason: string;
  next: string;
}

export interface PublishedStatus {
  status: Status;
  /** By path, why the readings of a file as it stands do not count. */
  refusals: Map<string, Refusal>;
  /** The files whose every reading that counts was made on another base. */
  carriedOver: string[];
}

/** `records` are oldest first. It does no I/O. */
export function publishedStatus(
  subject: Subject,
  records: readonly PublishedEvidence[],
  merge: PolicyForChange,
): PublishedStatus {
  const published = inOneSeries(records);
  const readings = published.filter((fact) => fact.kind === "reading");
  const refusals = new Map<string, Refusal>();
  const readOnThisBase = new Map<string, boolean>();
  const loops = new Set<string | null>();
  for (const reading of readings) {
    for (const { path, builds_on } of filesReadAsTheyStand(subject, reading)) {
      loops.add(reading.loop);
      const refusal = refusalOf(reading, merge, builds_on);
      if (refusal) refusals.set(path, refusal);
      else readOnThisBase.set(path, readOnThisBase.get(path) || reading.base === subject.base);
    }
  }

  const facts = published.map((fact) =>
    fact.kind === "reading" && fact.by === SELF && !merge.config.verify.self_review
      ? withFixesThatAgentsSaw(subject, fact, readings, merge)
      : underPolicy(fact, merge, loops)
  );
  const evidence = { facts, doubted: new Set<number>(), newestLost: 0, lastFindingNumber: 0, gates: [] };
  // Other people's changes to the same lines are in the notes too. A finding that the publisher saw follow a rewrite is
  // carried by the reading of the rewrite, so here none has to follow one.
  const places = [...historiesOf(evidence).values()].flatMap(({ mentions, rulings }) => [...mentions, ...rulings]);
  const onOtherBranches = new Set(places.map(({ place }) => versionKey(place)));
  const status = computeStatus(subject, { ...evidence, onOtherBranches }, policyOf(merge));
  const carriedOver = [...readOnThisBase].flatMap(([path, isOnThisBase]) => isOnThisBase ? [] : [path]);
  return { status, refusals, carriedOver };
}

/** Each clone numbers its own facts, so they are put in order by time. A fact that was published twice gets one number. */
function inOneSeries(records: readonly PublishedEvidence[]): Numbered[] {
  const all = records.flatMap(({ facts }) => facts).filter(({ fact }) => fact.kind !== "gate-run")
    .sort((a, b) => a.fact.at.localeCompare(b.fact.at) || a.number - b.number);
  const copies = Map.groupBy(all, ({ number, fact }) => `${fact.at} ${number} ${fact.snapshot_id}`);
  return [...copies.values()].flatMap((same, position) => same.map(({ fact }) => ({ ...fact, number: position + 1 })));
}

function policyOf({ config, generated }: PolicyForChange): Policy {
  const own = config.reviewers.map(({ id, when_paths }) => (
    { id: OWN_REVIEWER_PREFIX + id, basis: ACCEPTED_BASIS, covers: matchAny(when_paths ?? ["**"]) }
  ));
  return {
    worktree: "",
    loop: THIS_CHANGE,
    blockAt: config.review.block_severity,
    reviewers: [{ id: STANDARDS_REVIEWER, basis: ACCEPTED_BASIS, covers: () => true }, ...own],
    generated,
    counts: (_, by) => config.verify.self_review || by !== SELF,
    readAfter: 0,
    acceptance: null,
  };
}

/**
 * A self-review that does not count still raises findings. Where it calls one fixed whose lines are still there, that
 * holds once an agent has read the file afresh. The agent is not asked about it, since in its own clone it is closed.
 */
function withFixesThatAgentsSaw(
  subject: Subject,
  reading: Numbered<Reading>,
  all: readonly Numbered<Reading>[],
  merge: PolicyForChange,
): Numbered {
  const readSince = all.filter(({ number, incomplete }) => number > reading.number && !incomplete).flatMap((later) =>
    later.read.filter(({ builds_on }) => !refusalOf(later, merge, builds_on)).map(({ path }) => path)
  );
  const wasRead = (file: string | null) =>
    file !== null && subject.changeOf(file) ? readSince.includes(file) : readSince.length > 0;
  const fixes = reading.fixes.map((fix) => ({
    ...fix,
    closed: fix.closed.filter(({ intact, location }) => intact === false || wasRead(location.file)),
  }));
  return { ...reading, loop: null, basis: ACCEPTED_BASIS, read: [], fixes };
}

/** A reading that is refused stands for no file, and its findings count all the same. */
function underPolicy(fact: Numbered, merge: PolicyForChange, loops: ReadonlySet<Fact["loop"]>): Numbered {
  if (fact.kind === "reading") {
    return {
      ...fact,
      loop: null,
      reviewer: fact.reviewer === GENERIC_REVIEWER ? STANDARDS_REVIEWER : fact.reviewer,
      basis: refusalOf(fact, merge) ? "refused" : ACCEPTED_BASIS,
      read: fact.read.filter(({ builds_on }) => merge.config.verify.self_review || !builds_on.includes(SELF)),
    };
  }
  if (fact.kind !== "ruling") return fact;
  const rulings = fact.rulings.filter(({ by, decision }) =>
    merge.config.verify.self_review || by !== SELF || decision === "confirmed"
  );
  return { ...fact, rulings, loop: loops.has(fact.loop) ? THIS_CHANGE : null };
}

function refusalOf(
  { by, reviewer, judged_under: under }: Reading,
  { config, acceptable }: PolicyForChange,
  buildsOn: readonly string[] = [],
): Refusal | undefined {
  if (!config.verify.self_review && (by === SELF || buildsOn.includes(SELF))) {
    return {
      reason: "It rests on a self-review, and the policy does not set verify.self_review",
      next: 'Have an agent read it, with "rereview review --no-cache --agent NAME"',
    };
  }
  if (!under) {
    return {
      reason: "It was reviewed by an earlier release, which did not record the config",
      next: 'Run "rereview review --no-cache"',
    };
  }
  const differences = acceptable.map((policy) => differencesFrom(policy, reviewer, under.definitions));
  if (differences.some(({ length }) => length === 0)) return undefined;
  return otherDefinitions("reviewed", differences[0] ?? [], under.local_override);
}

/** A new prompt for one reviewer makes no other read again, so it must not void the others' readings either. */
function differencesFrom({ config, definitions }: MergePolicy, reviewer: string, recorded: Definitions): string[] {
  const wanted = { ...definitions };
  for (const { id } of config.reviewers) {
    const asRecorded = recorded[nameOfReviewer(id)];
    if (asRecorded !== undefined && OWN_REVIEWER_PREFIX + id !== reviewer) wanted[nameOfReviewer(id)] = asRecorded;
  }
  return differingDefinitions(wanted, recorded);
}

export function otherDefinitions(
  how: "reviewed" | "judged",
  differences: readonly string[],
  isLocalOverride: boolean,
): Refusal {
  const config = isLocalOverride ? `a local override, ${LOCAL_OVERRIDE_FILE}` : "another config";
  const first = isLocalOverride ? "Take the override away" : "Bring the branch up to date with its base";
  const again = how === "reviewed"
    ? 'and run "rereview review"'
    : 'freeze the config anew with "rereview accept amend --reason WHY", and run "rereview accept review"';
  return { reason: `It was ${how} under ${config}, in which ${someOf(differences)}`, next: `${first}, ${again}` };
}
