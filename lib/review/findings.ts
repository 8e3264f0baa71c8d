// `rereview findings`: lists the findings of the change and of this branch's targets, and dismisses or reopens them.

import { exists } from "../disk.ts";
import { PERSON } from "../evidence/evidence.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { excusedTests, excusedWarnings } from "../evidence/excused_tests.ts";
import { findById, shownId } from "../evidence/finding_ids.ts";
import type { FindingStatus } from "../evidence/finding_status.ts";
import { byUrgency, type FindingView, viewFindings } from "../evidence/finding_view.ts";
import { describeWaiver, waiversIn } from "../evidence/gate_findings.ts";
import { Ledger } from "../evidence/ledger.ts";
import { recordRuling } from "../evidence/record_ruling.ts";
import { isFromReviewer, isIncompleteTestRun } from "../evidence/sources.ts";
import { describeFailure, Failure } from "../failure.ts";
import { GitSubject } from "../snapshot/git_subject.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Finding } from "../store/formats/finding.ts";
import { Redactor } from "../store/redaction.ts";
import { contextAt } from "./context.ts";
import { ledgerForQuery } from "./review_status.ts";
import { targetStates } from "./state.ts";

/** One subject whose findings are listed. */
interface Listed {
  ledger: Ledger;
  /** Its findings are in the base, and block nothing. */
  isMerged?: boolean;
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

  async excusedTests(): Promise<FindingStatus[]> {
    const unmerged = this.subjects.filter(({ isMerged }) => !isMerged);
    return (await Promise.all(unmerged.map(({ ledger }) => ledger.status()))).flatMap(excusedTests);
  }

  /** With a reason it dismisses them, and without one it reopens them. If one is refused, none is ruled on. */
  async rule(typedIds: readonly string[], reason: string | undefined): Promise<FindingView[]> {
    const redactor = new Redactor(this.store.workspace.repository.programEnv);
    const said = reason === undefined
      ? { decision: "reopened" as const, reason: null }
      : { decision: "dismissed" as const, reason: redactor.text(reason) };
    const found = [];
    for (const typed of typedIds) {
      const { ledger, finding } = await this.#find(typed);
      if (said.decision === "dismissed" && !finding.open && !finding.dismissed) {
        throw new Failure("usage", `${finding.id} is already closed, as ${finding.state}`, "rereview findings");
      }
      if (said.decision === "dismissed" && isIncompleteTestRun(finding)) {
        const message = `${finding.id} cannot be dismissed, because it may hide any number of failing tests`;
        throw new Failure("usage", message, "Mend what stops the tests, or skip that test in the test runner itself");
      }
      found.push({ ledger, finding });
    }
    for (const [ledger, some] of Map.groupBy(found, ({ ledger }) => ledger)) {
      const decisions = some.map(({ finding }) => ({ ...said, by: PERSON, finding }));
      await ledger.record((recording) => ({ facts: [recordRuling(recording, decisions)] }));
    }
    const ruled = new Set(found.map(({ finding }) => finding.stored.id));
    return [...await this.views()].flatMap(([storedId, view]) => ruled.has(storedId) ? [view] : []);
  }

  async #find(typed: string): Promise<{ ledger: Ledger; finding: FindingStatus }> {
    const matches = [];
    for (const listed of this.subjects) {
      const finding = findById(await findingsOf(listed), typed);
      if (finding) matches.push({ ledger: listed.ledger, finding });
    }
    const match = matches.find(({ finding }) => finding.open) ?? matches[0];
    if (match) return match;

    // An id names its finding anywhere in the repository, so it may be one of another branch or a revision.
    const ledger = this.subjects[0] && await ledgerWhereLastSeen(this.subjects[0].ledger, typed);
    const finding = ledger && findById((await ledger.status()).findings, typed);
    if (!finding) throw new Failure("usage", `There is no finding ${typed}`, "rereview findings");
    this.subjects.push({ ledger });
    return { ledger, finding };
  }
}

/** The content and the loop in which a finding was raised, or in which its gate last reported it. */
async function ledgerWhereLastSeen({ store, policy }: Ledger, typed: string): Promise<Ledger | undefined> {
  const isIt = (finding: Finding) => findById([{ id: shownId(finding, policy) }], typed) !== undefined;
  const fact = (await store.loadAllFindings()).findLast((fact) => {
    if (fact.kind === "gate-run") return fact.acceptance === null && fact.reported.some(({ finding }) => isIt(finding));
    return fact.kind === "reading" && fact.raised.some(isIt);
  });
  if (!fact) return undefined;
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
