// Converts one acceptance. Its old record says how each finding was disposed of, and the ledger of its engine says
// where the finding is and what its reviewer last answered.

import { findBranches } from "../../snapshot/default_branch.ts";
import type { Acceptance } from "../../store/formats/acceptance.ts";
import type { AcceptanceV1, LedgerFindingV1 } from "../../store/formats/version_1.ts";
import { CODE, EVALUATOR } from "../evidence.ts";
import { gateOf, worseOf } from "../sources.ts";
import { type AcceptanceContents, contentsOfAcceptance } from "./acceptance_contents.ts";
import { contentOf, type OldContent, unknownContent } from "./contents.ts";
import { type FactDrafts, isOpen, type OldFix, type OldMention, type OldRuling, UNNAMED } from "./fact_drafts.ts";
import type { OldAcceptance } from "./old_state.ts";
import { addReadings } from "./readings.ts";
import { possibleTwins, takeTwin } from "./twins.ts";

type Entry = AcceptanceV1["findings"][number];

interface Surroundings {
  /** The number that the first fact will get. */
  firstNumber: number;
  settings: ReadonlyMap<string, string>;
  /** Those of the everyday loops in the same worktree. */
  loopFindings: readonly LedgerFindingV1[];
}

/** Adds the facts to `drafts`, and returns the new record. */
export async function convertAcceptance(
  old: OldAcceptance,
  drafts: FactDrafts,
  { firstNumber, settings, loopFindings }: Surroundings,
): Promise<Acceptance> {
  const { findings: _findings, ...record } = old.record;
  const { repository } = drafts.subjects.objects;
  const terms = record.revisions.at(-1);
  const contents = await contentsOfAcceptance(old, repository);
  const latest = contents.latest ?? await contentOf({ base: terms?.baseline ?? null, target: null }, []);
  const open = await addFindings(old, drafts, contents, possibleTwins(loopFindings, record.branch));

  if (old.state && !old.ledger.isDamaged) {
    await addReadings(drafts, {
      coverage: old.state.coverage,
      loop: record.id,
      latest,
      doubtedFiles: new Set(),
      // One list of findings served all branches, so there was nothing for coverage to disagree with.
      wasOpen: () => true,
      hasUnshownFindings: true,
    });
  }
  // An evaluation counts only with a reading which shows that the evaluator saw each open finding.
  const by = record.rounds.findLast(({ evaluation }) => evaluation)?.evaluation?.by ?? UNNAMED;
  const seen = record.rounds.at(-1)?.evaluation ? open : [];
  await drafts.addReply({ content: latest, loop: record.id }, { reviewer: EVALUATOR, basis: UNNAMED, by }, seen);
  const reading = firstNumber + drafts.facts.length - 1;

  const { branch } = record;
  const declared = declaredDefaultBranch(terms?.config ?? "{}");
  const { defaultName = branch } = await findBranches(repository, { settings, declared });
  const charter = terms?.file?.path;
  return {
    ...record,
    schema: 2,
    worktree: drafts.worktree,
    work: latest.changes.filter(({ path }) => path !== charter),
    own_branches: branch === null || branch === defaultName ? [] : [branch],
    rounds: record.rounds.map((round) => ({
      ...round,
      evaluation: round.evaluation && { ...round.evaluation, reading },
    })),
    evidence_seen: reading,
  };
}

function declaredDefaultBranch(config: string): string | undefined {
  return /"default_branch":\s*"([^"]+)"/.exec(config)?.[1];
}

/** Returns a mention of each finding that is pending or confirmed. */
async function addFindings(
  { record, ledger }: OldAcceptance,
  drafts: FactDrafts,
  contents: AcceptanceContents,
  unpaired: Set<LedgerFindingV1>,
): Promise<OldMention[]> {
  const loop = record.id;
  const entries = new Map(record.findings.map((entry) => [entry.id, entry]));
  const findings = new Map(ledger.findings.map((old) => [old.id, old]));
  for (const entry of record.findings) findings.set(entry.id, mergeEntry(entry, findings.get(entry.id)));
  const latestFor = ({ location }: LedgerFindingV1) => contents.latest ?? unknownContent(location.file, null);

  const reports: OldMention[] = [];
  const open: OldMention[] = [];
  const rulings: OldRuling[] = [];
  const fixes: OldFix[] = [];
  const twins = new Map<string, LedgerFindingV1>();
  for (const old of findings.values()) {
    const entry = entries.get(old.id);
    // A finding with no entry is a duplicate, or was raised just before the command was cut short.
    if (gateOf(old) !== undefined || (!entry && old.state === "fixed")) continue;
    const content = latestFor(old);
    const allReportedOn = contentsReportedOn(old, entry, contents);
    const reportedOn = allReportedOn.at(-1);
    const status = entry?.status ?? (isOpen(old) ? "pending" : "duplicate");
    let original = old.state === "duplicate" ? findings.get(old.duplicate_of ?? "") : undefined;
    if (reportedOn && !original && status !== "duplicate") {
      // In the loop it repeats the loop's finding, and in the acceptance the loop's repeats it, so each keeps its own.
      // One that awaits the owner has no ruling to keep it in the acceptance, and the loop's takes its place there.
      original = await takeTwin(old, reportedOn, { unpaired, subjects: drafts.subjects });
      if (original) twins.set(old.id, original);
      if (original && status !== "pending") {
        const said = {
          decision: "duplicate",
          reason: "The everyday loop had reported the same line",
          by: CODE,
        } as const;
        rulings.push({ ...said, old: original, original: old, content: reportedOn, candidates: [reportedOn], loop });
      }
    }
    for (const content of allReportedOn) reports.push({ old, content, loop, answer: "reported", original });

    if (status === "pending" || status === "confirmed") {
      const wasAsked = old.asked_on === content.id && old.state !== "fixed" && !allReportedOn.includes(content);
      open.push({ old, content, loop, answer: wasAsked ? "silent" : "carried" });
    }
    // The reviewer's word closes nothing in an acceptance, but it is not asked twice.
    const calledFixedOn = old.state === "fixed" ? contents.byId.get(old.asked_on ?? "") : undefined;
    if (calledFixedOn && !allReportedOn.includes(calledFixedOn)) {
      fixes.push({ old, content: calledFixedOn, loop, reportedOn });
    }
    if (!entry || entry.status === "pending") continue;

    const said = { old, loop, reason: entry.because, by: entry.by ?? CODE };
    if (entry.status === "confirmed" || entry.status === "resolved") {
      rulings.push({ ...said, content: reportedOn ?? content, decision: "confirmed" });
    } else {
      const candidates = [...new Set([content, ...allReportedOn.toReversed()])];
      const original = findings.get(entry.duplicate_of ?? "");
      rulings.push({ ...said, content, decision: entry.status, original, candidates });
    }
    if (entry.status === "resolved") {
      const voice = { reviewer: EVALUATOR, basis: UNNAMED, by: entry.resolved_by ?? UNNAMED };
      for (const resolvedOn of contentsResolvedOn(entry, contents, content)) {
        fixes.push({ old, content: resolvedOn, loop, reportedOn, voice });
      }
    }
  }

  // A duplicate of a duplicate would be open, so those of a finding that has a twin repeat the twin.
  for (const report of reports) report.original = twins.get(report.original?.id ?? "") ?? report.original;

  const ofGates = [...findings.values()].filter(gateOf);
  await drafts.addGateRuns(ofGates.map((old) => ({ old, content: latestFor(old), loop })));
  await drafts.addMentions(reports);
  await drafts.addMentions(open);
  await drafts.addRulings(rulings);
  await drafts.addFixes(fixes);
  return open;
}

/** An entry repeats most of its finding, so the finding outlasts a damaged ledger. */
function mergeEntry(entry: Entry, old: LedgerFindingV1 | undefined): LedgerFindingV1 {
  if (old) return { ...old, severity: worseOf(old.severity, entry.severity) };
  const { id, source, severity, location, problem, reason } = entry;
  return {
    ...{ id, source, severity, location, problem, reason },
    ...{ state: "new", self_reviewed: false, loop: "", first_seen: "" },
    ...{ anchor: null, suggestion: null, rule: null, duplicate_of: null, fails_gate: null, branch: null, target: null },
    ...{ reported_on: null, asked_on: null, dismissed: null },
  };
}

/** Oldest first. */
function contentsReportedOn(
  old: LedgerFindingV1,
  entry: Entry | undefined,
  { judged, byId }: AcceptanceContents,
): OldContent[] {
  const contents = judged.filter(({ verdict }) => entry?.reported_on.includes(verdict.covers.inside))
    .map(({ content }) => content);
  const last = byId.get(old.reported_on?.snapshot_id ?? "");
  return [...new Set(last ? [...contents, last] : contents)];
}

/** The content on which the evaluator resolved it, and each one that has passed since. */
function contentsResolvedOn(entry: Entry, { judged }: AcceptanceContents, latest: OldContent): Set<OldContent> {
  const isResolvedIn = ({ verdict }: AcceptanceContents["judged"][number]) =>
    verdict.findings.some(({ id, status }) => id === entry.id && status === "resolved");
  const [first, ...later] = judged.slice(judged.findLastIndex((one) => !isResolvedIn(one)) + 1);
  const passed = later.filter(({ verdict }) => verdict.verdict === "PASS");
  return new Set([first?.content ?? latest, ...passed.map(({ content }) => content)]);
}
