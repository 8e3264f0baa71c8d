// Makes facts and verdicts fit to leave this machine. What a model or a gate wrote may quote the source, so it stays here.

import type { History } from "../../evidence/history.ts";
import { hashText } from "../../evidence/line_hashes.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import type { Reading, Ruling } from "../../store/formats/evidence.ts";
import type { Finding } from "../../store/formats/finding.ts";
import { withBareNames, withoutLocalPaths } from "../verdict/local_paths.ts";

/** The user's own command is named by its words, and a long one may be a script or a prompt. */
const AGENT_NAME_LENGTH = 60;

function agentName(by: string): string {
  const name = withBareNames(by);
  return name.length > AGENT_NAME_LENGTH ? name.split(" ", 1).join("").slice(0, AGENT_NAME_LENGTH) : name;
}

/** Each clone counts its findings from F-001, so in a note the id is followed by a hash of what the finding says. */
function sharedId({ id, first_seen, problem }: Finding): string {
  return `${id} ${hashText(`${first_seen} ${problem}`)}`;
}

/** The id as its own clone shows it. */
export function idAtHome(shared: string): string {
  return shared.split(" ", 1).join("");
}

export function sharedFact(
  fact: Reading | Ruling,
  { histories, root }: { histories: ReadonlyMap<string, History>; root: string },
): Reading | Ruling {
  const idOf = (id: string) => {
    const finding = histories.get(id)?.finding;
    return finding ? sharedId(finding) : id;
  };
  const withoutText = ({ earlier_id: _, ...finding }: Finding): Finding => (
    { ...finding, id: idOf(finding.id), problem: "", reason: "", suggestion: null }
  );
  // A reviewer can name anything as a file, a path on this machine included.
  const shared = <T extends { file: string | null }>(location: T): T => (
    { ...location, file: location.file && withoutLocalPaths(location.file, root) }
  );
  const tied = <T extends Pick<Ruling["rulings"][number], "place" | "duplicate_of">>(tie: T): T => ({
    ...tie,
    place: tie.place.anchor ? tie.place : { ...tie.place, location: shared(tie.place.location) },
    duplicate_of: tie.duplicate_of && idOf(tie.duplicate_of),
  });

  if (fact.kind === "ruling") {
    const rulings = fact.rulings.map((ruling) => ({
      ...tied(ruling),
      finding: withoutText(ruling.finding),
      reason: ruling.reason && withoutLocalPaths(ruling.reason, root),
      by: agentName(ruling.by),
    }));
    return { ...fact, worktree: "", rulings };
  }
  return {
    ...fact,
    worktree: "",
    by: agentName(fact.by),
    read: fact.read.map(({ path, builds_on }) => ({ path, builds_on: builds_on.map(agentName) })),
    other_changes: null,
    raised: fact.raised.map(withoutText),
    mentions: fact.mentions.map((mention) => ({ ...tied(mention), id: idOf(mention.id) })),
    fixes: fact.fixes.map((fix) => ({
      ...fix,
      closed: fix.closed.map((closed) => ({ ...closed, id: idOf(closed.id), location: shared(closed.location) })),
    })),
  };
}

export function sharedVerdict(verdict: Verdict, root: string): Verdict {
  const { blocker, judged_under: under } = verdict;
  const mayQuote = blocker !== null && !["limit", "no-progress", "overruled", "independence"].includes(blocker);
  return {
    ...verdict,
    reason: mayQuote ? `It could not be judged (${blocker})` : withoutLocalPaths(verdict.reason, root),
    next: verdict.verdict === "PASS" ? "Push it as it is" : "rereview accept status",
    criteria: verdict.criteria.map((criterion) => ({ ...criterion, text: "", evidence: "" })),
    gates: verdict.gates.map((gate) => ({ ...gate, argv: [], reason: null })),
    findings: verdict.findings.map((finding) => ({
      ...finding,
      problem: "",
      reason: "",
      location: { ...finding.location, file: finding.location.file && withoutLocalPaths(finding.location.file, root) },
      because: finding.because && withoutLocalPaths(finding.because, root),
      by: finding.by && agentName(finding.by),
      resolved_by: finding.resolved_by && agentName(finding.resolved_by),
    })),
    judged_under: under && {
      ...under,
      reviewers: under.reviewers.map((reviewer) => ({ ...reviewer, read_by: reviewer.read_by.map(agentName) })),
      owners: under.owners.map(agentName),
      evaluator: under.evaluator && agentName(under.evaluator),
    },
  };
}
