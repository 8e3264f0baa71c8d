// `rereview findings`: lists the findings of the change and of this branch's targets, and dismisses or reopens them.

import { exists } from "../disk.ts";
import { PERSON } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { excusedTests, excusedWarnings } from "../evidence/excused_tests.ts";
import { findById, isNamedInWorktree, onlyFindingNamed, refuseSharedId } from "../evidence/finding_ids.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import { byUrgency, type FindingView, viewFindings } from "../evidence/finding_view.ts";
import { describeWaiver, waiversIn } from "../evidence/gate_findings.ts";
import { Ledger } from "../evidence/ledger.ts";
import { recordRuling } from "../evidence/record_ruling.ts";
import { isFromReviewer, isIncompleteTestRun } from "../evidence/sources.ts";
import { describeFailure, Failure } from "../failure.ts";
import { GitSubject } from "../snapshot/git_subject.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Fact } from "../store/formats/evidence.ts";
import type { Finding } from "../store/formats/finding.ts";
import { Redactor } from "../store/redaction.ts";
import { someOf } from "../wording.ts";
import { contextAt } from "./context.ts";
import { ledgerForQuery } from "./review_status.ts";
import { targetStates } from "./state.ts";

const PATHS_SHOWN = 3;

/** One subject whose findings are listed. */
interface Listed {
  ledger: Ledger;
  /** Its findings are in the base, and block nothing. */
  isMerged?: boolean;
}

interface Found {
  ledger: Ledger;
  finding: FindingStatus;
  /** The work that it belongs to, when that is not among the listed subjects. */
  otherWork?: string;
}

/** A finding that was asked for by its id. */
export interface NamedFinding extends FindingView {
  other_work?: Found["otherWork"];
}

export class FindingList {
  private constructor(
    private readonly store: EvidenceStore,
    private readonly subjects: Listed[],
    private readonly ownWarnings: readonly string[],
  ) {}

  static async open(store: EvidenceStore, observation: Observation): Promise<FindingList> {
    const { loops, repository, source } = store.workspace;
    const { ledger, warnings } = await ledgerForQuery(store, observation);
    const subjects: Listed[] = [{ ledger }];
    for (const { target } of targetStates(loops)) {
      if (!exists(`${repository.root}/${target}`)) continue;
      try {
        subjects.push({ ledger: (await contextAt(store, observation, { target })).ledger });
      } catch (error) {
        warnings.push(describeFailure(error));
      }
    }
    if (observation.live.content.length === 0 && source.kind === "worktree") {
      subjects.push({ ledger: await ledgerOfMergedCode(ledger), isMerged: true });
    }
    return new FindingList(store, subjects, warnings);
  }

  /** By the finding's stored id, open ones first. */
  async views(): Promise<Map<string, FindingView>> {
    const views = new Map<string, FindingView>();
    for (const listed of this.subjects) {
      // Two targets can hold the same file, and a finding that is open in either of them is open.
      const findings = (await findingsOf(listed)).filter(({ stored, open }) => !views.has(stored.id) || open);
      const storedIds = new Map(findings.map(({ id, stored }) => [id, stored.id]));
      for (const view of await viewFindings(listed.ledger, findings)) {
        views.set(storedIds.get(view.id) ?? view.id, view);
      }
    }
    return new Map([...views].sort(([, a], [, b]) => byUrgency(a, b)));
  }

  async warnings(): Promise<string[]> {
    const findings = (await Promise.all(this.subjects.map(findingsOf))).flat();
    const waivers = waiversIn(findings).map(describeWaiver);
    return [...this.ownWarnings, ...this.store.warnings, ...waivers, ...excusedWarnings(await this.excusedTests())];
  }

  /** The change's files that some reviewer has yet to read as they stand. */
  async unreadFiles(): Promise<string[]> {
    return [...(await this.subjects[0]?.ledger.status())?.unread ?? []];
  }

  async excusedTests(): Promise<FindingStatus[]> {
    const unmerged = this.subjects.filter(({ isMerged }) => !isMerged);
    return (await Promise.all(unmerged.map(({ ledger }) => ledger.status()))).flatMap(excusedTests);
  }

  /** With a reason it dismisses them, and without one it reopens them. If one is refused, none is ruled on. */
  async rule(
    typedIds: readonly string[],
    reason: string | undefined,
    ofAcceptance: readonly FindingStatus[],
  ): Promise<NamedFinding[]> {
    const redactor = new Redactor(this.store.workspace.repository.programEnv);
    const said = reason === undefined
      ? { decision: "reopened" as const, reason: null }
      : { decision: "dismissed" as const, reason: redactor.text(reason) };
    const found: Found[] = [];
    for (const typed of typedIds) {
      const { ledger, finding, otherWork } = await this.#find(typed, ofAcceptance);
      if (said.decision === "dismissed" && !finding.open && !finding.dismissed) {
        throw new Failure("usage", `${finding.id} is already closed, as ${finding.state}`, "rereview findings");
      }
      if (said.decision === "dismissed" && isIncompleteTestRun(finding)) {
        const message = `${finding.id} cannot be dismissed, because it may hide any number of failing tests`;
        throw new Failure("usage", message, "Fix what stops the tests, or skip that test in the test runner itself");
      }
      found.push({ ledger, finding, otherWork });
    }
    for (const [ledger, some] of Map.groupBy(found, ({ ledger }) => ledger)) {
      const decisions = some.map(({ finding }) => ({ ...said, by: PERSON, finding }));
      await ledger.record((recording) => ({ facts: [recordRuling(recording, decisions)] }));
    }
    // Other work is listed only now, so that one id from there does not make the next look like one from here.
    for (const { ledger, otherWork } of found) {
      if (otherWork) this.subjects.push({ ledger });
    }
    const ruled = new Map(found.map(({ finding, otherWork }) => [finding.stored.id, otherWork]));
    return [...await this.views()].filter(([storedId]) => ruled.has(storedId))
      .map(([storedId, view]) => ({ ...view, other_work: ruled.get(storedId) }));
  }

  /** The finding with this id, whether it belongs to the listed subjects or to other work. */
  async view(typed: string): Promise<NamedFinding[]> {
    const { ledger, finding, otherWork } = await this.#find(typed, []);
    return (await viewFindings(ledger, [finding])).map((view) => ({ ...view, other_work: otherWork }));
  }

  async #find(typed: string, ofAcceptance: readonly FindingStatus[]): Promise<Found> {
    const isNamed = (finding: Finding) => isNamedInWorktree(finding, typed, this.store.worktree);
    const inAcceptance = ofAcceptance.find((finding) => findById([finding, finding.stored], typed));
    const ledgers = new Map<FindingStatus, Ledger>();
    for (const listed of this.subjects) {
      for (const finding of await findingsOf(listed)) {
        if (isNamed(finding.stored) || finding.stored.id === inAcceptance?.stored.id) {
          ledgers.set(finding, listed.ledger);
        }
      }
    }
    const here = [...ledgers.keys()];
    if (inAcceptance && !here.some(({ stored }) => stored.id === inAcceptance.stored.id)) {
      refuseSharedId(typed, [...here, inAcceptance].map(({ stored }) => stored));
      const dispose = `rereview accept dispose ${inAcceptance.id} rejected --reason WHY`;
      throw new Failure("usage", `${typed} is a finding of the acceptance alone`, dispose);
    }
    const finding = onlyFindingNamed(typed, here);
    const ledger = finding && ledgers.get(finding);
    if (finding && ledger && here.some(({ stored }) => isNamed(stored))) return { ledger, finding };

    // The id may come from a review of another branch or a revision. An old one may be an acceptance's as well.
    const facts = await this.store.loadAllFindings();
    const everyNamed = facts.flatMap(findingsRaisedIn).filter((one) => {
      const { earlier_id: earlier } = one;
      return isNamed(one) || (earlier?.worktree === this.store.worktree && findById([earlier], typed));
    });
    if (finding && ledger) {
      refuseSharedId(typed, [finding.stored, ...everyNamed.filter(isNamed)]);
      return { ledger, finding };
    }
    refuseSharedId(typed, everyNamed);
    return await this.#findInOtherWork(typed, facts.findLast((fact) => findingsRaisedIn(fact).some(isNamed)));
  }

  async #findInOtherWork(typed: string, lastSeenIn: Fact | undefined): Promise<Found> {
    const [present] = this.subjects;
    if (present && lastSeenIn) {
      const ledger = ledgerOfFact(present.ledger, lastSeenIn);
      const { findings } = await ledger.status();
      const finding = findings.find(({ stored }) => isNamedInWorktree(stored, typed, this.store.worktree));
      if (finding) return { ledger, finding, otherWork: describeWork(this.store, lastSeenIn) };
    }
    throw new Failure("usage", `There is no finding ${typed}`, "rereview findings");
  }
}

function findingsRaisedIn(fact: Fact): readonly Finding[] {
  if (fact.kind === "reading") return fact.raised;
  if (fact.kind === "gate-run" && fact.acceptance === null) return fact.reported.map(({ finding }) => finding);
  return [];
}

function describeWork({ workspace, worktree }: EvidenceStore, fact: Fact): string {
  if (fact.target !== null) return `the target ${fact.target}`;
  const change = `the change to ${someOf(fact.changes.map(({ path }) => path), PATHS_SHOWN)}`;
  if (fact.worktree !== worktree) return `${change} in another worktree`;
  const { loops } = workspace;
  const loop = [...loops.runsInUse()].map((id) => loops.readRun(id)?.loop).find((loop) => loop?.id === fact.loop);
  if (loop?.branch) return `${change} (${loop.branch})`;
  return fact.base ? `${change} since ${fact.base.slice(0, 12)}` : change;
}

/** The content and the loop in which a finding was raised, or in which its gate last reported it. */
function ledgerOfFact({ store, policy }: Ledger, fact: Fact): Ledger {
  const changes = [...fact.changes, ...(fact.kind === "reading" && fact.other_changes) || []];
  const subject = new GitSubject(store.workspace.objects, {
    id: fact.snapshot_id,
    base: fact.base,
    target: fact.target,
    changes,
  });
  return new Ledger(store, subject, {
    ...policy,
    loop: fact.acceptance === null ? fact.loop : policy.loop,
    reviewers: [],
  });
}

async function findingsOf({ ledger, isMerged }: Listed): Promise<FindingStatus[]> {
  const { findings } = await ledger.status();
  if (!isMerged) return findings;
  return findings.filter((finding) => isFromReviewer(finding) && finding.tie && finding.intact)
    .map((finding) => ({ ...finding, blocking: false }));
}

/**
 * No change inherits a finding that was merged before it began. With no change at all, though, what was merged unfixed
 * is worth seeing. So the files that findings were raised on are presented as if they were all new.
 */
async function ledgerOfMergedCode({ store, subject, policy }: Ledger): Promise<Ledger> {
  const readings = (await store.loadAllFindings()).filter((fact) => fact.kind === "reading" && fact.target === null);
  const paths = new Set(readings.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const changes = await subject.evaluate((present) =>
    [...paths].flatMap((path) => {
      const to = present.versionAt(path);
      return to ? [{ path, from: null, to }] : [];
    })
  );
  const value = { ...subject.value, id: `${subject.value.id} whole`, changes };
  return new Ledger(store, new GitSubject(store.workspace.objects, value), policy);
}
