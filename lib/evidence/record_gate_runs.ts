// Turns the results of gates into facts. A finding keeps its id for as long as its gate goes on reporting it.

import type { GateRunFact } from "../store/formats/evidence.ts";
import type { Finding } from "../store/formats/finding.ts";
import { placeAt } from "./anchor.ts";
import { excusedTests } from "./excused_tests.ts";
import { findingId } from "./finding_ids.ts";
import type { FindingStatus } from "./finding_status.ts";
import { exactIdentity, type GateReport } from "./gate_findings.ts";
import { headerOf, type Recording } from "./new_fact.ts";
import { gateOf } from "./sources.ts";

/** What a gate that gave a verdict reports. A gate that no longer applies reports nothing. */
export interface GateVerdict {
  gate: string;
  reports: readonly GateReport[];
}

/** From the surest match to the loosest. A test never takes the id of another test. */
const IDENTITIES: readonly ((report: GateReport) => string)[] = [
  exactIdentity,
  ({ rule, location, problem, test }) => test?.name ?? JSON.stringify([rule, location.file, problem]),
  ({ rule, location, test }) => test?.name ?? JSON.stringify([rule, location.file, location.line]),
];

/** `alsoKnown` lend their ids to what is reported, as the loop's findings do to an acceptance. */
export function recordGateRuns(
  recording: Recording,
  verdicts: readonly GateVerdict[],
  alsoKnown: readonly FindingStatus[] = [],
): GateRunFact[] {
  const { subject, evidence, policy, status } = recording;
  const openByGate = Map.groupBy(status.findings.filter(({ open }) => open), gateOf);
  const alsoKnownByGate = Map.groupBy(alsoKnown, gateOf);
  // Besides the tests, these are the findings that were dismissed while their gate was running.
  const dismissed = status.findings.filter((finding) => finding.dismissed);
  const dismissedByIdentity = new Map(dismissed.map((finding) => [exactIdentity(finding), finding]));
  const gatesThatExcused = new Set(excusedTests(status).map(gateOf));
  let lastNumber = evidence.lastFindingNumber;

  return verdicts.flatMap(({ gate, reports }): GateRunFact[] => {
    const open = openByGate.get(gate) ?? [];
    if (open.length + reports.length === 0 && !gatesThatExcused.has(gate)) return [];
    const openIds = new Set(open.map(({ stored }) => stored.id));
    const lent = (alsoKnownByGate.get(gate) ?? []).filter(({ stored }) => !openIds.has(stored.id));
    // A dismissed test keeps its id only while it fails in the same way. Any other failure is a new finding.
    const undismissed = reports.filter((report) => !dismissedByIdentity.has(exactIdentity(report)));
    const matches = matchReports(undismissed, [...open, ...lent]);

    const reported = reports.map((report) => {
      const { location, ...said } = report;
      const earlier = (matches.get(report) ?? dismissedByIdentity.get(exactIdentity(report)))?.stored;
      const finding: Finding = earlier ? { ...earlier, ...said } : {
        ...said,
        id: findingId(++lastNumber),
        suggestion: null,
        self_reviewed: false,
        target: null,
        first_seen: subject.id,
      };
      return { finding, place: placeAt(subject, location) };
    });
    const stillReported = new Set(reported.map(({ finding }) => finding.id));
    const gone = open.filter(({ stored }) => !stillReported.has(stored.id));

    const lastRun = status.gateRuns.get(gate);
    const ownRun = lastRun?.loop === policy.loop ? lastRun : undefined;
    const isRepeat = ownRun?.snapshot_id === subject.id && gone.length === 0 &&
      JSON.stringify(ownRun.reported.map(gist)) === JSON.stringify(reported.map(gist));
    if (isRepeat) return [];
    const fixed = [
      ...ownRun?.fixed.filter(({ finding }) => !stillReported.has(finding.id) && !openIds.has(finding.id)) ?? [],
      ...gone.map(({ stored, location }) => ({ finding: stored, location })),
    ];
    return [{ ...headerOf(recording, subject.changes), kind: "gate-run", gate, reported, fixed }];
  });
}

function gist({ finding, place }: GateRunFact["reported"][number]): unknown {
  return [finding.id, finding.severity, finding.fails_gate, finding.problem, finding.test, place.location.line];
}

/** Pairs each report with at most one known finding, and each known finding with at most one report. */
function matchReports(reports: readonly GateReport[], known: readonly FindingStatus[]): Map<GateReport, FindingStatus> {
  const matches = new Map<GateReport, FindingStatus>();
  const unmatched = new Set(known);
  for (const identity of IDENTITIES) {
    if (unmatched.size === 0) break;
    // They are reversed so that taking the first of thousands of equal findings is a `pop`.
    const candidates = Map.groupBy([...unmatched].reverse(), identity);
    for (const report of reports) {
      const finding = matches.has(report) ? undefined : candidates.get(identity(report))?.pop();
      if (!finding) continue;
      matches.set(report, finding);
      unmatched.delete(finding);
    }
  }
  return matches;
}
