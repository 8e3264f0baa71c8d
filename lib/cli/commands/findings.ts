// `rereview findings`: lists the findings, or dismisses or reopens some.

import { type BranchAcceptance, branchAcceptance } from "../../accept/acceptance_summary.ts";
import { findingsAsMarkdown, findingsAsSarif } from "../../evidence/export.ts";
import { byUrgency, type FindingView, viewFindings } from "../../evidence/finding_view.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { needsGateOutput } from "../../evidence/sources.ts";
import { Failure } from "../../failure.ts";
import { FindingList } from "../../review/findings.ts";
import { followLoop } from "../../snapshot/follow.ts";
import { chooseFrom, count, shellWord } from "../../wording.ts";
import { refuseInsideCall } from "../agents.ts";
import { choice, command, text, toggle } from "../command.ts";
import { commandsFor, evidenceAbout } from "../review_request.ts";
import { EXIT, nextLine, type OutputFlags, type Session } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, CONTENT_FLAGS, JSON_FLAG, nextHere, openWorkspace } from "../shared_flags.ts";
import type { Line } from "../terminal.ts";
import { VERSION } from "../version.ts";
import { acceptanceLine } from "../views/acceptance.ts";
import { findingLines } from "../views/review.ts";

/** Each action, with what it takes. */
const ACTIONS: Readonly<Record<string, string>> = { list: "", dismiss: " ID --reason WHY", reopen: " ID" };

export default command({
  brief: "List the findings with their code, or dismiss one",
  description:
    "rereview findings dismiss ID --reason WHY   lasts until the finding's lines change, or its test fails in another way\n" +
    "rereview findings reopen ID                 takes a dismissal back",
  positional: { placeholder: "ACTION ID", brief: "dismiss or reopen, and the findings", choices: Object.keys(ACTIONS) },
  flags: {
    reason: text("WHY", "Why the finding is dismissed; reviewers are told"),
    all: toggle("Also those that are fixed, duplicate or dismissed, as JSON always has"),
    format: choice(["text", "json", "sarif", "markdown"], "Default: text"),
    ...CONTENT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, [action = "list", ...words]) {
    if (!Object.hasOwn(ACTIONS, action)) {
      throw new Failure("usage", `Unknown action "${action}"`, chooseFrom(action, Object.keys(ACTIONS)));
    }
    const ids = words.flatMap((word) => word.split(",")).filter(Boolean);
    const reason = action === "dismiss" ? flags.reason?.trim() : undefined;
    const isList = action === "list";
    if (isList !== (ids.length === 0) || (action === "dismiss" && !reason)) {
      const form = ACTIONS[action];
      throw new Failure("usage", `findings ${action} takes${form || " no id"}`, `rereview findings ${action}${form}`);
    }
    if (!isList) refuseInsideCall(session);

    const ofWorktree = await openEvidence(await openWorkspace(session, flags, { readOnly: isList }));
    const evidence = await evidenceAbout(session, ofWorktree, flags);
    const observation = await followLoop(evidence.workspace, changeRequest(session, flags));
    const list = await FindingList.open(evidence, observation);
    const next = commandsFor(flags).review;
    const acceptance = await branchAcceptance(evidence, observation.live);
    if (isList) {
      const views = await list.views();
      const findings = await withAcceptanceFindings(views, acceptance);
      printList(session, flags, {
        findings,
        acceptance,
        otherIds: describeOtherIds(views, acceptance),
        snapshotId: observation.live.id,
        excusedTests: (await list.excusedTests()).length,
        warnings: await list.warnings(),
        next,
      });
      return EXIT.done;
    }
    const findings = await list.rule(ids, reason, acceptance?.findings ?? []);
    evidence.workspace.saveCache();
    session.print(flags, {
      json: { findings, excused_tests: (await list.excusedTests()).length, warnings: await list.warnings(), next },
      text: () =>
        findings.flatMap(({ id, problem, other_work }) => {
          const lines = [`${reason ? "Dismissed" : "Reopened"} ${id}: ${problem}`];
          if (other_work) lines.push(`    It is not in this change. It belongs to ${other_work}`);
          return lines;
        }),
    });
    return EXIT.done;
  },
});

/** Adds each finding's disposition, and the findings that are open only under the acceptance's stricter rules. */
async function withAcceptanceFindings(
  views: Map<string, FindingView>,
  acceptance: BranchAcceptance | undefined,
): Promise<FindingView[]> {
  if (!acceptance) return [...views.values()];
  const unlisted = acceptance.findings.filter(({ stored, open }) => open && !views.has(stored.id));
  // An old id could name another finding here, so these go by the ids that hold everywhere.
  const renamed = unlisted.map((finding) => ({ ...finding, id: finding.stored.id }));
  for (const view of await viewFindings(acceptance.ledger, renamed)) views.set(view.id, view);
  for (const { stored, disposition } of acceptance.findings) {
    const view = views.get(stored.id);
    if (view) view.disposition = disposition?.status ?? "confirmed";
  }
  return [...views.values()].sort(byUrgency);
}

/** A migrated finding can have one id in the list, and another in what the acceptance says. */
function describeOtherIds(views: ReadonlyMap<string, FindingView>, acceptance: BranchAcceptance | undefined): string[] {
  return (acceptance?.findings ?? []).flatMap(({ id, stored, open }) => {
    const listedId = views.get(stored.id)?.id ?? stored.id;
    return open && listedId !== id ? [`${id} of the acceptance is ${listedId} in this list`] : [];
  });
}

interface Listing {
  findings: FindingView[];
  acceptance: BranchAcceptance | undefined;
  otherIds: string[];
  snapshotId: string;
  excusedTests: number;
  warnings: string[];
  /** The command that reviews the change again. */
  next: string;
}

function printList(session: Session, flags: OutputFlags & { all: boolean }, listing: Listing): void {
  const { findings, acceptance, snapshotId, warnings } = listing;
  const open = findings.filter(({ open }) => open);
  const shown = findings.filter(({ open, disposition }) => flags.all || open || disposition === "confirmed");
  const next = nextAfter(open, listing, flags);
  if (!flags.json && (flags.format === "sarif" || flags.format === "markdown")) {
    if (flags.format === "sarif") session.out.json(findingsAsSarif(shown, { version: VERSION, snapshotId, warnings }));
    else session.out.lines(findingsAsMarkdown(shown, warnings).trimEnd().split("\n"));
    session.err.lines([nextLine(next)]);
    return;
  }
  const text = () => {
    const hidden = findings.length - shown.length;
    const others = hidden > 0 ? `; --all also lists the ${hidden} closed or dismissed` : "";
    const lines: Line[] = [
      `${count(open.length, "finding is", "findings are")} open${others}`,
      ...shown.flatMap(findingLines),
    ];
    if (shown.length > 0) lines.push("");
    if (acceptance) lines.push(acceptanceLine(acceptance.summary), ...listing.otherIds);
    return lines;
  };
  session.print(flags, {
    json: {
      snapshot_id: snapshotId,
      findings,
      excused_tests: listing.excusedTests,
      acceptance: acceptance?.summary ?? null,
      warnings,
      next,
    },
    text,
  });
}

function nextAfter(open: readonly FindingView[], { acceptance, next }: Listing, flags: OutputFlags): string {
  // No dismissal gets past a verdict, so the way on is the acceptance's own.
  if (acceptance?.isOutstanding && acceptance.summary.verdict) return nextHere(acceptance.summary.next, flags);
  const [first] = open;
  if (!first) return next;
  const rerun = first.target ? `${next} --target ${shellWord(first.target)}` : next;
  if (open.every(needsGateOutput)) return `Fix them, then run: ${rerun}`;
  return `Fix them, or dismiss one with "rereview findings dismiss ID --reason WHY"; then run: ${rerun}`;
}
