// `rereview verify --require`: does the evidence for a change meet the policy of its base branch? It writes nothing.

import type { REQUIREMENTS } from "../../config/schema.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { FETCH_NOTES } from "../../git/notes.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";
import { count, someOf } from "../../wording.ts";
import { acceptedOutcome, fetchFirst, type Outcome, thenPublish } from "./accepted_outcome.ts";
import type { ChangeToMerge } from "./change.ts";
import { saysTheSame } from "./evidence_notes.ts";
import { gatherEvidence } from "./gather_evidence.ts";
import { policyFor, type PolicyForChange } from "./merge_policy.ts";
import { changedSinceOtherMergeBases } from "./other_merge_bases.ts";
import { type PublishedStatus, publishedStatus } from "./published_status.ts";
import { idAtHome } from "./shareable.ts";
import { evidenceInNotes, type KnownEvidence, signatureRefusals } from "./signed_notes.ts";
import { frozenCharterIn, verdictsOnChange } from "./verdicts_on_change.ts";

export type Requirement = typeof REQUIREMENTS[number];

export interface ListedFinding extends Pick<FindingStatus, "id" | "source" | "severity" | "location" | "blocking"> {
  /** Why it was dismissed. Null for one that is open. */
  dismissed: string | null;
}

export interface ChangeVerification extends Pick<Outcome, "state" | "reason" | "next"> {
  /** Null while files lack evidence. */
  verdict: Verdict["verdict"] | null;
  require: Requirement;
  base: { name: string; commit: string; merge_base: string };
  /** The changed files that lack evidence, and for each why. */
  files: string[];
  lacking: { path: string; reason: string }[];
  /** The changed files that need no reviewer. */
  generated: string[];
  reviewed_by: string[];
  /** Null where the policy asks for no signature. */
  signed_by: string[] | null;
  /** Those that are open or dismissed. */
  findings: ListedFinding[];
  charter: Verdict["charter"] | null;
  /** How the change edits the policy, whether or not that is trusted. */
  policy_edits: string[];
  /** The evidence is from before a rebase or a merge, so it does not show that the gates pass now. */
  carried_over: boolean;
  warnings: string[];
}

interface VerifyOptions {
  /** By default it is the policy's, or else `reviewed`. */
  require?: Requirement;
  trustChange: boolean;
  /** Nothing has just fetched the notes, so a refusal that rests on them says how to. */
  notesMayBeOld?: boolean;
}

export async function verifyChange(
  store: EvidenceStore,
  change: ChangeToMerge,
  options: VerifyOptions,
): Promise<ChangeVerification> {
  const policy = await policyFor(store.workspace.objects, change, options);
  const notes = await evidenceInNotes(store.workspace.objects, change, policy);
  const own = await gatherEvidence(store, change);
  const hasOwn = own.facts.length + own.verdicts.length > 0;
  const judgeBy = (known: KnownEvidence) => judge(store, change, known, { ...options, policy, own });
  const judgeWithOwn = () => judgeBy({ ...notes, records: [...notes.records, own] });
  if (policy.signers !== undefined) {
    // This clone's own evidence is not signed. Until it is, it can speak against the change, and not for it.
    const reason = "It was read in this clone, which counts only once it is published with an allowed signature";
    const signed = await judgeBy({ ...notes, unsigned: [...notes.unsigned, { evidence: own, reason }] });
    if (signed.state !== "PASS" || !hasOwn) return signed;
    const withOwn = await judgeWithOwn();
    return withOwn.state === "PASS" ? signed : withOwn;
  }
  const result = await judgeWithOwn();
  if (result.state !== "PASS" || !hasOwn || notes.records.some((note) => saysTheSame(note, own))) return result;
  return { ...result, next: "Other clones and CI see this clone's evidence only after you run: rereview publish" };
}

async function judge(
  store: EvidenceStore,
  change: ChangeToMerge,
  known: KnownEvidence,
  { policy, own, ...options }: VerifyOptions & { policy: PolicyForChange; own: PublishedEvidence },
): Promise<ChangeVerification> {
  const { repository } = store.workspace;
  const { changes } = change.subject.value;
  const require = options.require ?? policy.config.verify.require ?? "reviewed";
  const { records } = known;
  const published = await change.subject.evaluate((subject) => publishedStatus(subject, records, policy));
  const { status } = published;

  // What was published last of one verdict stands, since a PASS can be withdrawn.
  const verdicts = new Map(records.flatMap(({ verdicts }) => verdicts).map((v) => [`${v.acceptance} ${v.number}`, v]));
  const judged = await verdictsOnChange(repository, change, [...verdicts.values()]);
  const accepted = await acceptedOutcome(judged, policy);
  // Each reviewer of an acceptance is given the charter whole, and so is not shown its file as well.
  const charterFile = accepted.state === "PASS" && accepted.about && frozenCharterIn(change, accepted.about.verdict);
  const unread = changes.map(({ path }) => path).filter((path) => status.unread.has(path) && path !== charterFile);

  const unsigned = await change.subject.evaluate((subject) => signatureRefusals(subject, unread, known, policy));
  const refusals = new Map([...published.refusals, ...unsigned]);
  const reviewed = reviewedOutcome(change, { status, refusals, records, own, unread, policy });
  const outcomes = [reviewed, ...require === "accepted" && changes.length > 0 ? [accepted] : []];
  const unmeasured = await changedSinceOtherMergeBases(repository, change);
  if (unmeasured.length > 0) outcomes.unshift(hasSeveralMergeBases(change, unmeasured));
  if (policy.edits.length > 0 && !options.trustChange) outcomes.unshift(editsThePolicy(change, policy));
  const failed = outcomes.filter(({ state }) => state !== "PASS");
  const outcome = failed.find(({ state }) => state === "FAIL") ?? failed[0] ?? outcomes.at(-1) ?? reviewed;
  const { state, reason } = outcome;
  const restsOnOthers = outcome === reviewed
    ? state !== "NONE" && (own.facts.length === 0 || !wereRaisedIn(own, status.blocking))
    : outcome === accepted && own.facts.length + own.verdicts.length === 0;
  const next = state !== "PASS" && restsOnOthers && options.notesMayBeOld ? fetchFirst(outcome.next) : outcome.next;
  const lacking = new Map(outcomes.flatMap(({ lacking = [] }) => lacking).reverse().map((file) => [file.path, file]));
  const about = require === "accepted" ? accepted.about : undefined;

  const files = changes.map(({ path }) => path).filter((path) => lacking.has(path));
  return {
    state,
    verdict: state === "STALE" || state === "NONE" ? null : state,
    reason,
    require,
    base: { name: change.baseName, commit: change.baseTip, merge_base: change.mergeBase },
    files,
    lacking: files.flatMap((path) => lacking.get(path) ?? []),
    generated: [...policy.generated],
    reviewed_by: [...new Set(status.coverage.flatMap(({ readBy }) => readBy))],
    signed_by: policy.signers === undefined ? null : known.signers,
    findings: status.findings.filter(({ open, dismissed }) => open || dismissed).map(listed),
    charter: about?.verdict.charter ?? null,
    policy_edits: policy.edits,
    carried_over: about ? about.isCarriedOver && about.uncovered.length === 0 : published.carriedOver.length > 0,
    warnings: [...store.warnings, ...known.warnings, ...warningsAboutInstructions(change)],
    next,
  };
}

interface ReviewFacts extends Pick<PublishedStatus, "status" | "refusals"> {
  records: PublishedEvidence[];
  /** This clone's evidence, whether or not it counts. */
  own: PublishedEvidence;
  unread: string[];
  policy: PolicyForChange;
}

function reviewedOutcome({ baseName, subject }: ChangeToMerge, facts: ReviewFacts): Outcome {
  const { status, refusals, unread, records, own, policy } = facts;
  const { changes } = subject.value;
  if (changes.length === 0) {
    const next = "Name another commit, or another branch with --base";
    return { state: "NONE", reason: `Nothing has changed since ${baseName}, so there is nothing to verify`, next };
  }
  const lacking = unread.map((path) => {
    const reviewers = status.coverage.filter(({ unread }) => unread.some((file) => file.path === path));
    const who = reviewers.length < status.coverage.length ? someOf(reviewers.map(({ reviewer }) => reviewer)) : "";
    const reason = refusals.get(path)?.reason ?? `It was not read as it stands${who && ` by ${who}`}`;
    return { path, reason };
  });
  const { blocking } = status;
  if (blocking.length > 0) {
    const ids = someOf(blocking.map(({ id }) => idAtHome(id)));
    const fix = wereRaisedIn(own, blocking) ? "Fix" : "In the clone that made the review, fix";
    return {
      state: "FAIL",
      reason: `${count(blocking.length, "blocking finding is", "blocking findings are")} open (${ids})`,
      next: thenPublish(`${fix} or dismiss what "rereview findings" lists, and review again`),
      lacking,
    };
  }
  if (unread.length === 0) {
    const read = changes.length - policy.generated.size;
    const reason = read === 0
      ? `Only generated files have changed since ${baseName}, and they need no reviewer`
      : `${count(read, "file was", "files were")} read since ${baseName}, as ${
        read === 1 ? "it stands" : "they stand"
      }, and no blocking finding is open`;
    return { state: "PASS", reason, next: "Change nothing before it is merged" };
  }

  const lack = `${count(unread.length, "file lacks", "files lack")} evidence: ${someOf(unread, 20)}`;
  const refusal = unread.map((path) => refusals.get(path)).find(Boolean);
  if (refusal) {
    return { state: "BLOCKED", reason: `${lack}. ${refusal.reason}`, next: thenPublish(refusal.next), lacking };
  }
  const review = thenPublish('Run "rereview review"');
  if (records.some(({ facts }) => facts.length > 0)) return { state: "STALE", reason: lack, next: review, lacking };
  const fetch = `If the evidence is published, run "${FETCH_NOTES}"`;
  const next = thenPublish(`${fetch}. Otherwise run "rereview review"`);
  return { state: "NONE", reason: lack, next, lacking };
}

function wereRaisedIn({ facts }: PublishedEvidence, findings: readonly FindingStatus[]): boolean {
  const raised = facts.flatMap(({ fact }) => fact.kind === "reading" ? fact.raised.map(({ id }) => id) : []);
  return findings.every(({ id }) => raised.includes(id));
}

function editsThePolicy({ baseName }: ChangeToMerge, { edits }: PolicyForChange): Outcome {
  return {
    state: "BLOCKED",
    reason: `This change edits the policy of ${baseName}: ${someOf(edits)}`,
    next: "Take that out of the change, or have a maintainer who has read it verify it with --trust-change",
  };
}

function hasSeveralMergeBases({ baseName }: ChangeToMerge, paths: readonly string[]): Outcome {
  return {
    state: "BLOCKED",
    reason: `This has several merge bases with ${baseName}, so no one diff shows what it does to ${someOf(paths, 20)}`,
    next: thenPublish(`Merge ${baseName} into the branch, or rebase it, and run "rereview review"`),
  };
}

function listed({ id, source, severity, location, blocking, dismissed }: FindingStatus): ListedFinding {
  return { id: idAtHome(id), source, severity, location, blocking, dismissed: dismissed?.reason ?? null };
}

/** They are no part of the policy, since they change often and people keep private ones. */
function warningsAboutInstructions({ subject }: ChangeToMerge): string[] {
  const edited = subject.value.changes.map(({ path }) => path).filter((path) =>
    /(^|\/)(AGENTS|CLAUDE)\.md$/.test(path)
  );
  return edited.length > 0 ? [`This change edits instructions that its reviewers were given: ${someOf(edited)}`] : [];
}
