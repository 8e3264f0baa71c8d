// `rereview findings`: lists the findings, shows one, or dismisses or reopens some.

import { type BranchAcceptance, branchAcceptance } from "../../accept/acceptance_summary.ts";
import { findingsAsAnnotations, findingsAsMarkdown, findingsAsSarif } from "../../evidence/export.ts";
import { findById, findingNumber } from "../../evidence/finding_ids.ts";
import { byUrgency, type FindingView, viewFindings } from "../../evidence/finding_view.ts";
import { githubReview } from "../../evidence/github_review.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { gateOf, needsGateOutput } from "../../evidence/sources.ts";
import { Failure } from "../../failure.ts";
import { codeQualityReport, fallbackFileOf, workflowCommand } from "../../gate/ci_formats.ts";
import { FindingList, type NamedFinding } from "../../review/findings.ts";
import { followLoop } from "../../snapshot/follow.ts";
import type { Observation } from "../../snapshot/observe.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { chooseFrom, count, shellWord } from "../../wording.ts";
import { openAgentClient, refuseInsideCall } from "../agents.ts";
import { choice, command, text, toggle } from "../command.ts";
import { commandsFor, evidenceAbout } from "../review_request.ts";
import { EXIT, nextLine, type OutputFlags, type Session } from "../session.ts";
import {
  CHANGE_FLAGS,
  changeRequest,
  CONTENT_FLAGS,
  JSON_FLAG,
  nextHere,
  openWorkspace,
  repeatFlags,
} from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { VERSION } from "../version.ts";
import { acceptanceLine } from "../views/acceptance_state.ts";
import { findingLines } from "../views/review.ts";

/** Each action, with what it takes. */
const ACTIONS: Readonly<Record<string, string>> = { list: "", dismiss: " ID --reason WHY", reopen: " ID" };

const EXPORT_FORMATS = ["sarif", "markdown", "github", "github-review", "gitlab"] as const;
type ExportFormat = typeof EXPORT_FORMATS[number];

export default command({
  brief: "List the findings with their code, show one, or dismiss one",
  description: "rereview findings F-004                     shows that one whole, open or not\n" +
    "rereview findings dismiss ID --reason WHY   lasts until the finding's lines change, or its test fails in another way\n" +
    "rereview findings reopen ID                 takes a dismissal back",
  positional: {
    placeholder: "ACTION ID",
    brief: "The findings to show; or dismiss or reopen, and the findings",
    choices: Object.keys(ACTIONS),
  },
  flags: {
    reason: text("WHY", "Why the finding is dismissed; reviewers are told"),
    all: toggle("Also those that are fixed, duplicate or dismissed, as JSON always has"),
    format: choice(["text", "json", ...EXPORT_FORMATS], "Default: text"),
    ...CONTENT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, words) {
    const { action, ids, reason } = readRequest(words, flags.reason);
    const isQuery = action === "list" || action === "show";
    if (!isQuery) refuseInsideCall(session);

    const ofWorktree = await openEvidence(await openWorkspace(session, flags, { readOnly: isQuery }));
    const evidence = await evidenceAbout(session, ofWorktree, flags);
    const { workspace } = evidence;
    const observation = await followLoop(workspace, changeRequest(session, flags));
    const list = await FindingList.open(evidence, observation);
    const acceptance = await branchAcceptance(evidence, observation.live);
    if (isQuery) {
      const views = await list.views();
      const all = await withAcceptanceFindings(views, acceptance);
      const isWhole = action === "show";
      const findings = isWhole ? await findingsNamed(ids, { all, list }) : all;
      await printListing(session, flags, {
        workspace,
        observation,
        findings,
        isWhole,
        acceptance,
        otherIds: describeOtherIds(views, acceptance),
        excusedTests: (await list.excusedTests()).length,
        unread: await list.unreadFiles(),
        warnings: await list.warnings(),
      });
      return EXIT.done;
    }
    const findings = await list.rule(ids, reason, acceptance?.findings ?? []);
    workspace.saveCache();
    const next = commandsFor(flags).review;
    session.print(flags, {
      json: { findings, excused_tests: (await list.excusedTests()).length, warnings: await list.warnings(), next },
      text: () =>
        findings.flatMap((finding) => [
          `${reason ? "Dismissed" : "Reopened"} ${finding.id}: ${finding.problem}`,
          ...otherWorkLines(finding),
        ]),
    });
    return EXIT.done;
  },
});

function readRequest(words: readonly string[], givenReason: string | undefined) {
  const [action = "list", ...ids] = words.flatMap((word) => word.split(",")).filter(Boolean);
  if (findingNumber(action) !== undefined) {
    const misplaced = ids.find((word) => Object.hasOwn(ACTIONS, word));
    if (!misplaced) return { action: "show", ids: [action, ...ids], reason: undefined };
    throw new Failure("usage", "The action comes before the id", `rereview findings ${misplaced}${ACTIONS[misplaced]}`);
  }
  if (!Object.hasOwn(ACTIONS, action)) {
    const hint = `${chooseFrom(action, Object.keys(ACTIONS))} (to show one finding, give its id alone)`;
    throw new Failure("usage", `Unknown action "${action}"`, hint);
  }
  const reason = action === "dismiss" ? givenReason?.trim() : undefined;
  if ((action === "list") !== (ids.length === 0) || (action === "dismiss" && !reason)) {
    const form = ACTIONS[action];
    throw new Failure("usage", `findings ${action} takes${form || " no id"}`, `rereview findings ${action}${form}`);
  }
  return { action, ids, reason };
}

async function findingsNamed(
  ids: readonly string[],
  { all, list }: { all: readonly FindingView[]; list: FindingList },
): Promise<NamedFinding[]> {
  const named = new Map<string, NamedFinding>();
  for (const typed of ids) {
    const listed = findById(all, typed);
    for (const finding of listed ? [listed] : await list.view(typed)) named.set(finding.id, finding);
  }
  return [...named.values()];
}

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
  workspace: Workspace;
  observation: Observation;
  findings: NamedFinding[];
  /** The findings were asked for by their ids, and are shown with all that is known of them. */
  isWhole: boolean;
  acceptance: BranchAcceptance | undefined;
  otherIds: string[];
  excusedTests: number;
  unread: string[];
  warnings: string[];
}

type ListFlags = OutputFlags & Readonly<Record<string, unknown>>;

async function printListing(session: Session, flags: ListFlags, listing: Listing): Promise<void> {
  const { findings, isWhole, acceptance, observation, warnings } = listing;
  const shown = findings.filter(({ open, disposition }) => isWhole || flags.all || open || disposition === "confirmed");
  const next = nextAfter(session, flags, listing);
  const format = EXPORT_FORMATS.find((name) => name === flags.format);
  if (format && !flags.json) {
    await printExport(session, format, { ...listing, findings: shown });
    session.err.lines([nextLine(next)]);
    return;
  }
  const text = () => {
    if (isWhole) return [...shown.flatMap((finding) => wholeFindingLines(finding, flags)).slice(1), ""];
    const openCount = findings.filter(({ open }) => open).length;
    const hidden = findings.length - shown.length;
    const others = hidden > 0 ? `; --all also lists the ${hidden} closed or dismissed` : "";
    const lines: Line[] = [
      `${count(openCount, "finding is", "findings are")} open${others}`,
      ...shown.flatMap(findingLines),
    ];
    if (shown.length > 0) lines.push("");
    if (acceptance) lines.push(acceptanceLine(acceptance.summary), ...listing.otherIds);
    return lines;
  };
  session.print(flags, {
    json: {
      snapshot_id: observation.live.id,
      findings,
      excused_tests: listing.excusedTests,
      acceptance: acceptance?.summary ?? null,
      warnings,
      next,
    },
    text,
  });
}

async function printExport({ out }: Session, format: ExportFormat, listing: Listing): Promise<void> {
  const { findings, warnings, unread, workspace, observation } = listing;
  const { live } = observation;
  const fallbackFile = fallbackFileOf(workspace.repository.root, observation);
  switch (format) {
    case "sarif":
      return out.json(findingsAsSarif(findings, { version: VERSION, snapshotId: live.id, warnings, fallbackFile }));
    case "markdown":
      return out.lines(findingsAsMarkdown(findings, warnings).trimEnd().split("\n"));
    case "github":
      return out.ciCommands(findingsAsAnnotations(findings, warnings).map(workflowCommand));
    case "github-review":
      return out.json(await githubReview(findings, { objects: workspace.objects, live, warnings, unread }));
    case "gitlab":
      return out.json(await codeQualityReport(findingsAsAnnotations(findings, warnings), fallbackFile));
  }
}

function wholeFindingLines(finding: NamedFinding, flags: ListFlags): Line[] {
  const lines = [...findingLines(finding), ...otherWorkLines(finding)];
  if (finding.target) lines.push(`    It was raised on the target ${finding.target}`);
  const gate = gateOf(finding);
  if (gate && needsGateOutput(finding)) {
    lines.push(
      `    A gate's output is not stored. To see it, run: rereview gate ${shellWord(gate)}${repeatFlags(flags)}`,
    );
  }
  return lines;
}

function otherWorkLines({ other_work }: NamedFinding): string[] {
  return other_work ? [`    It is not in this change. It belongs to ${other_work}`] : [];
}

function nextAfter(session: Session, flags: ListFlags, { findings, acceptance, workspace }: Listing): string {
  // No dismissal gets past a verdict, so the way on is the acceptance's own.
  if (acceptance?.isOutstanding && acceptance.summary.verdict) return nextHere(acceptance.summary.next, flags);
  const open = findings.filter(({ open, other_work }) => open && !other_work);
  const commands = commandsFor(flags);
  const [first] = open;
  if (!first) return commands.review;
  const rerun = first.target ? `${commands.review} --target ${shellWord(first.target)}` : commands.review;
  const canFix = workspace.source.kind === "worktree" &&
    openAgentClient(session, workspace.repository, {}).agentFor("producer");
  const them = open.length === 1 ? "it" : "them";
  const fix = canFix ? `Have ${them} fixed with "${rerun} --fix", or fix ${them} by hand` : `Fix ${them}`;
  // Dismissing a bare exit code would switch its whole gate off, so that is never suggested.
  const dismissable = open.find((finding) => !needsGateOutput(finding));
  if (!dismissable) return `${fix}, then run: ${rerun}`;
  const dismiss = commands.findings(`dismiss ${open.length === 1 ? dismissable.id : "ID"} --reason WHY`);
  return `${fix} (a wrong finding takes "${dismiss}"); then run: ${rerun}`;
}
