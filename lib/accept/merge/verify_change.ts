// `rereview verify --require`: does the evidence for a change meet the policy of its base branch? It writes nothing.

import type { REQUIREMENTS } from "../../config/schema.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import type { FindingStatus } from "../../evidence/finding_status.ts";
import { NOTES_REF } from "../../git/notes.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import type { PublishedEvidence } from "../../store/formats/published.ts";
import { count, someOf } from "../../wording.ts";
import { acceptedOutcome, type Outcome, thenPublish } from "./accepted_outcome.ts";
import type { ChangeToMerge } from "./change.ts";
import { readEvidenceNotes } from "./evidence_notes.ts";
import { gatherEvidence } from "./gather_evidence.ts";
import { policyFor, type PolicyForChange } from "./merge_policy.ts";
import { changedSinceOtherMergeBases } from "./other_merge_bases.ts";
import { type PublishedStatus, publishedStatus, type Refusal } from "./published_status.ts";
import { idAtHome } from "./shareable.ts";
import { signerOf } from "./signing.ts";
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
}

export async function verifyChange(
  store: EvidenceStore,
  change: ChangeToMerge,
  options: VerifyOptions,
): Promise<ChangeVerification> {
  const policy = await policyFor(store.workspace.objects, change, options);
  const notes = await evidenceInNotes(store, change, policy);
  const own = await gatherEvidence(store, change);
  const judgeBy = (records: PublishedEvidence[]) => judge(store, change, { ...notes, records }, { ...options, policy });
  if (policy.signers !== undefined) {
    // This clone's own evidence is not signed. Until it is, it can speak against the change, and not for it.
    const signed = await judgeBy(notes.records);
    if (signed.state !== "PASS" || own.facts.length + own.verdicts.length === 0) return signed;
    const withOwn = await judgeBy([...notes.records, own]);
    return withOwn.state === "PASS" ? signed : withOwn;
  }
  return await judgeBy([...notes.records, own]);
}

async function judge(
  store: EvidenceStore,
  change: ChangeToMerge,
  known: KnownEvidence,
  { policy, ...options }: VerifyOptions & { policy: PolicyForChange },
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

  const reviewed = reviewedOutcome(change, { ...published, ...known, unread, policy });
  const outcomes = [reviewed, ...require === "accepted" && changes.length > 0 ? [accepted] : []];
  const unmeasured = await changedSinceOtherMergeBases(repository, change);
  if (unmeasured.length > 0) outcomes.unshift(hasSeveralMergeBases(change, unmeasured));
  if (policy.edits.length > 0 && !options.trustChange) outcomes.unshift(editsThePolicy(change, policy));
  const failed = outcomes.filter(({ state }) => state !== "PASS");
  const { state, reason, next } = failed.find(({ state }) => state === "FAIL") ?? failed[0] ?? outcomes.at(-1) ??
    reviewed;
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

interface KnownEvidence {
  /** Oldest first. */
  records: PublishedEvidence[];
  signers: string[];
  /** Set when a note about the change's files was passed over for its signature. */
  badSignature: Refusal | undefined;
  warnings: string[];
}

async function evidenceInNotes(
  store: EvidenceStore,
  change: ChangeToMerge,
  { signers, config }: PolicyForChange,
): Promise<KnownEvidence> {
  const { objects } = store.workspace;
  const { found, warnings } = await readEvidenceNotes(objects, change);
  const known: KnownEvidence = { records: [], signers: [], badSignature: undefined, warnings };
  if (signers === undefined) {
    known.records = found.map(({ evidence }) => evidence);
    return known;
  }
  for (const note of found) {
    const signer = await signerOf(objects, { ...note, signers });
    if ("name" in signer) {
      known.records.push(note.evidence);
      if (!known.signers.includes(signer.name)) known.signers.push(signer.name);
      continue;
    }
    const reason = `A note about these files ${signer.problem}`;
    const next = `Give git a key from ${config.verify.allowed_signers}, in gpg.format=ssh and user.signingKey`;
    known.badSignature = { reason, next };
    if (!warnings.includes(`${reason}, and is passed over`)) warnings.push(`${reason}, and is passed over`);
  }
  return known;
}

type ReviewFacts = PublishedStatus & KnownEvidence & { unread: string[]; policy: PolicyForChange };

function reviewedOutcome({ baseName, subject }: ChangeToMerge, facts: ReviewFacts): Outcome {
  const { status, refusals, badSignature, unread, records, policy } = facts;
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
    return {
      state: "FAIL",
      reason: `${count(blocking.length, "blocking finding is", "blocking findings are")} open (${ids})`,
      next: thenPublish(
        'In the clone that made the review, fix or dismiss what "rereview findings" lists, and review again',
      ),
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
  const refusal = unread.map((path) => refusals.get(path)).find(Boolean) ?? badSignature;
  if (refusal) {
    return { state: "BLOCKED", reason: `${lack}. ${refusal.reason}`, next: thenPublish(refusal.next), lacking };
  }
  const review = thenPublish('Run "rereview review"');
  if (records.some(({ facts }) => facts.length > 0)) return { state: "STALE", reason: lack, next: review, lacking };
  const fetch = `If the evidence is published, run "git fetch origin ${NOTES_REF}:${NOTES_REF}"`;
  const next = thenPublish(`${fetch}. Otherwise run "rereview review"`);
  return { state: "NONE", reason: lack, next, lacking };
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
