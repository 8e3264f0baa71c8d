// The one function that says where a subject stands. It does no I/O, and no model's word for "clean" enters it.
// `review`, `status`, `findings`, the guard, `accept` and `verify` all ask it, each with its own policy.

import type { GateStatus } from "../gate/gate_status.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { GateRunFact } from "../store/formats/evidence.ts";
import { statusInAcceptance } from "./acceptance_findings.ts";
import { coverageOf, type ReviewerCoverage } from "./coverage.ts";
import type { Evidence, EvidenceWithGates, Numbered, Policy } from "./evidence.ts";
import { findingNumber } from "./finding_ids.ts";
import type { FindingStatus } from "./finding_status.ts";
import { decidingRuns, gateFindings } from "./gate_findings.ts";
import { historiesOf } from "./history.ts";
import { Locator } from "./locate.ts";
import { type Inquiry, statusInLoop } from "./reviewer_findings.ts";
import { gateOf } from "./sources.ts";

export interface Status {
  /** In the order of their ids: what is open, what is dismissed, and what this loop has closed. */
  findings: FindingStatus[];
  blocking: FindingStatus[];
  /** For each of the policy's reviewers. */
  coverage: ReviewerCoverage[];
  /** The paths that some reviewer has yet to read. */
  unread: ReadonlySet<string>;
  /** The agents, and perhaps `SELF`, whose readings stand for some of the subject, or will be built on. */
  reviewedBy: string[];
  /** The required gates that have not passed on this content. */
  openGates: GateStatus[];
  /** For each gate, the run that its findings are from. */
  gateRuns: ReadonlyMap<string, Numbered<GateRunFact>>;
  /** There is a change, its gates pass, all but its generated files are read as they stand, and nothing blocks. */
  isClean: boolean;
}

export function computeStatus(subject: Subject, evidence: EvidenceWithGates, policy: Policy): Status {
  const inquiry = inquiryInto(subject, evidence, policy);
  const gateRuns = subject.target === null ? decidingRuns(evidence, inquiry) : new Map();
  const findings = [...reviewerFindings(inquiry), ...subject.target === null ? gateFindings(gateRuns, inquiry) : []];
  findings.sort((a, b) => (findingNumber(a.id) ?? 0) - (findingNumber(b.id) ?? 0));
  const blocking = findings.filter((finding) => finding.blocking);

  const byStoredId = new Map(findings.map((finding) => [finding.stored.id, finding]));
  const coverage = policy.reviewers.map((reviewer) => coverageOf(reviewer, evidence, inquiry, byStoredId));
  const unread = new Set(coverage.flatMap(({ unread }) => unread.map(({ path }) => path)));
  const agents = coverage.flatMap(({ readBy, unread }) => [...readBy, ...unread.flatMap(({ buildsOn }) => buildsOn)]);
  const reviewedBy = [...new Set(agents)];
  const openGates = evidence.gates.filter(({ open }) => open);
  const isAllGenerated = subject.changes.every(({ path }) => policy.generated?.has(path));
  const isRead = (reviewedBy.length > 0 || isAllGenerated) && unread.size === 0;
  const isClean = subject.changes.length > 0 && isRead && openGates.length === 0 && blocking.length === 0;
  return { findings, blocking, coverage, unread, reviewedBy, openGates, gateRuns, isClean };
}

function inquiryInto(subject: Subject, evidence: Evidence, policy: Policy): Inquiry {
  const locator = new Locator(subject, policy.loop, evidence.onOtherBranches);
  return { subject, policy, locator, histories: historiesOf(evidence) };
}

function reviewerFindings(inquiry: Inquiry): FindingStatus[] {
  const { subject, policy: { acceptance } } = inquiry;
  return [...inquiry.histories.values()].flatMap((history) => {
    const { finding } = history;
    // A target is reviewed whole, so its findings say nothing of a change, and hold for every target with their file.
    if (gateOf(finding) !== undefined || (finding.target === null) !== (subject.target === null)) return [];
    return (acceptance ? statusInAcceptance(history, inquiry, acceptance) : statusInLoop(history, inquiry)) ?? [];
  });
}
