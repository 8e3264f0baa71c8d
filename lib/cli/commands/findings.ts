import { Failure } from "../../failure.ts";
import { Redactor } from "../../store/redaction.ts";
import { findingsAsMarkdown, findingsAsSarif } from "../../evidence/export.ts";
import { viewFindings } from "../../evidence/finding_view.ts";
import { describeWaiver, waivers } from "../../evidence/gate_findings.ts";
import { Ledger, type LedgerView, viewOf } from "../../evidence/ledger.ts";
import { followLoop } from "../../snapshot/follow.ts";
import { chooseFrom, count, shellWord } from "../../wording.ts";
import { refuseInsideCall } from "../agents.ts";
import { choice, command, text, toggle } from "../command.ts";
import { commandsFor } from "../review_request.ts";
import { EXIT, nextLine, type OutputFlags, type Session } from "../session.ts";
import { CHANGE_FLAGS, changeRequest, JSON_FLAG, openWorkspace } from "../shared_flags.ts";
import { VERSION } from "../version.ts";
import { findingLines } from "../views/review.ts";

const ACTIONS = ["list", "dismiss", "reopen"];

export default command({
  brief: "List the findings with their code, or dismiss one",
  description: "rereview findings dismiss ID --reason WHY   lasts until the finding's lines change\n" +
    "rereview findings reopen ID                 takes a dismissal back",
  positional: { placeholder: "ACTION ID", brief: "dismiss or reopen, and the findings", choices: ACTIONS },
  flags: {
    reason: text("WHY", "Why the finding is dismissed; reviewers are told"),
    all: toggle("Also those that are fixed, duplicate or dismissed, as JSON always has"),
    format: choice(["text", "json", "sarif", "markdown"], "Default: text"),
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, [action = "list", ...ids]) {
    if (!ACTIONS.includes(action)) {
      throw new Failure("usage", `Unknown action "${action}"`, chooseFrom(action, ACTIONS));
    }
    const reason = flags.reason?.trim();
    if ((action === "list") !== (ids.length === 0) || (action === "dismiss" && !reason)) {
      const form = { dismiss: " ID --reason WHY", reopen: " ID" }[action] ?? "";
      throw new Failure("usage", `findings ${action} takes${form || " no id"}`, `rereview findings ${action}${form}`);
    }
    const workspace = await openWorkspace(session, flags);
    const view = viewOf(workspace, await followLoop(workspace, changeRequest(session, flags)));
    workspace.saveCache();
    await Ledger.adoptOrphans(view);
    const next = commandsFor(flags).review;
    if (action === "list") list(session, new Ledger(view), { ...flags, next });
    else await rule(session, view, { ...flags, ids, next, reason: action === "dismiss" ? reason : undefined });
    return EXIT.done;
  },
});

function list(session: Session, ledger: Ledger, flags: OutputFlags & { all: boolean; next: string }): void {
  const findings = viewFindings(ledger.everything(), ledger);
  const shown = findings.filter(({ open }) => open || flags.all);
  const warnings = waivers(ledger).map(describeWaiver);
  const snapshotId = ledger.view.live.id;
  const open = findings.filter(({ open }) => open).length;
  const target = findings.find(({ open }) => open)?.target;
  const rerun = target ? `${flags.next} --target ${shellWord(target)}` : flags.next;
  const next = open
    ? `Fix them, or dismiss one with "rereview findings dismiss ID --reason WHY"; then run: ${rerun}`
    : flags.next;
  if (!flags.json && (flags.format === "sarif" || flags.format === "markdown")) {
    if (flags.format === "sarif") session.out.json(findingsAsSarif(shown, { version: VERSION, snapshotId, warnings }));
    else session.out.lines(findingsAsMarkdown(shown, warnings).trimEnd().split("\n"));
    session.err.lines([nextLine(next)]);
    return;
  }
  const hidden = findings.length - shown.length;
  const text = () => [
    `${count(open, "finding is", "findings are")} open${
      hidden ? `; --all also lists the ${hidden} closed or dismissed` : ""
    }`,
    ...shown.flatMap(findingLines),
    ...shown.length ? [""] : [],
  ];
  session.print(flags, { json: { snapshot_id: snapshotId, findings, warnings, next }, text });
}

/** With a reason it dismisses, and without one it reopens. */
async function rule(
  session: Session,
  view: LedgerView,
  { ids, reason, next, ...flags }: OutputFlags & { ids: string[]; reason?: string; next: string },
): Promise<void> {
  refuseInsideCall(session);
  const redactor = new Redactor(view.workspace.repository.programEnv);
  const json = await Ledger.update(view, (ledger) => {
    const findings = ids.flatMap((id) => id.split(",")).filter(Boolean).map((id) => ledger.require(id));
    for (const finding of findings) {
      if (reason) ledger.dismiss(finding, redactor.text(reason));
      else ledger.reopen(finding);
    }
    return { findings: viewFindings(findings, ledger), warnings: waivers(ledger).map(describeWaiver), next };
  });
  const text = () => json.findings.map(({ id, problem }) => `${reason ? "Dismissed" : "Reopened"} ${id}: ${problem}`);
  session.print(flags, { json, text });
}
