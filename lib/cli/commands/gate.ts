// `rereview gate`: runs the gates on the live change, and prints their results in the format asked for.

import { dirname } from "pathe";
import { exists, pathInside } from "../../disk.ts";
import { driftedPaths, resultsOf } from "../../gate/run_all.ts";
import { gateChange } from "../../gate/gate_change.ts";
import { countExcused } from "../../gate/run_gate.ts";
import { isAttributesFile } from "../../git/attributes.ts";
import { readRecord } from "../../store/files.ts";
import { type SnapshotDocument, SnapshotSchema } from "../../store/formats/pass.ts";
import { extentOf } from "../../snapshot/describe.ts";
import type { StateFolder } from "../../store/state_folder.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import type { Observation } from "../../snapshot/observe.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import { choice, command, text, toggle } from "../command.ts";
import { conclude, gateCommand } from "../gate_conclusion.ts";
import { SHORTER_RUN_FLAGS, shorterRun, watchGates } from "../gate_progress.ts";
import { catchInterruption } from "../interruption.ts";
import { EXIT, nextLine } from "../session.ts";
import {
  CHANGE_FLAGS,
  changeRequest,
  chosenWorkspace,
  CONTENT_FLAGS,
  GATES_FLAG,
  JSON_FLAG,
  nextHere,
  openWorkspace,
  refuseBoth,
  withoutMovingBase,
} from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { VERSION } from "../version.ts";
import { heading } from "../views/change.ts";
import { gateLines } from "../views/gates.ts";

export default command({
  brief: "Run the linters and tests that the change calls for",
  description: "It checks the files as they are now, in the mode and with the config of the latest snapshot.",
  positional: { placeholder: "ID", brief: "Run only these gates, and the planned gates that they depend on" },
  flags: {
    "no-cache": toggle("Run gates that have already passed on this content"),
    ...SHORTER_RUN_FLAGS,
    "show-filtered": toggle("List the findings that a gate's filter_mode left out"),
    "final-pass": toggle("Run the final_always gates too, and use no cache"),
    "require-fresh-tree": toggle("Exit 3 if anything changed since the snapshot"),
    "ci-mode": toggle("Refuse untrusted commands, ignore the local override, and exit 4 on an empty change"),
    "require-gates": toggle("Exit 4 if no gate applies to the change"),
    "allow-untrusted-gates": toggle("Leave trust_warning out of the results"),
    snapshot: text("FILE", "Record against this snapshot rather than the latest"),
    ...CONTENT_FLAGS,
    ...GATES_FLAG,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
    format: choice(["text", "json", "sarif", "github", "gitlab"], "Default: text on a terminal, JSON in a pipe"),
  },
  async run(session, flags, ids) {
    refuseBoth(flags, "snapshot", "rev");
    refuseBoth(flags, "snapshot", "staged");
    const hint = "Name the snapshot_path of a snapshot, or leave --snapshot out";
    const snapshot = flags.snapshot
      ? readRecord(session.path(flags.snapshot), SnapshotSchema, { what: "snapshot", hint })
      : undefined;
    const worktree = await openWorkspace(session, {
      ...flags,
      "cache-dir": flags["cache-dir"] ?? stateFolderOf(snapshot, session.home),
    });
    const workspace = await chosenWorkspace(session, worktree, flags);
    // What one person has dismissed on their machine is no reason for CI to pass.
    const usesEvidence = !flags["ci-mode"];
    // Most runs pass with no finding to close, and need not load the code for findings at all.
    const openLoneGates = async () => (await import("../../review/lone_gates.ts")).LoneGates.open(workspace);
    let loneGates = usesEvidence && mayHaveFindings(workspace.loops.folder) ? await openLoneGates() : undefined;
    using interruption = catchInterruption();
    const gated = await gateChange(workspace, {
      ...changeRequest(session, flags),
      ids,
      snapshot,
      requireFreshTree: flags["require-fresh-tree"],
      finalPass: flags["final-pass"],
      ciMode: flags["ci-mode"],
      allowUntrusted: flags["allow-untrusted-gates"],
      useCache: !flags["no-cache"] && !flags["show-filtered"],
      runGates: flags.gates || undefined,
      ask: session.ask,
      signal: interruption.signal,
      suppressionsFor: loneGates?.suppressionsFor.bind(loneGates),
      ...shorterRun(session, flags),
      onStart: watchGates(session.activity, interruption.signal),
    });
    const interruptedCode = interruption.exitCode();
    if (interruptedCode !== undefined) {
      session.activity.finish();
      session.err.lines([
        "Interrupted: the gates were stopped, and nothing was recorded",
        nextLine([gateCommand(flags), ...ids.map(shellWord)].join(" ")),
      ]);
      return interruptedCode;
    }

    const { check, observation: { live }, record, warnings } = gated;
    if (usesEvidence && check.runs.some((run) => run.diagnostics.length > 0)) loneGates ??= await openLoneGates();
    if (loneGates) warnings.push(...await loneGates.enter(gated));
    warnings.push(...await warningsOfNewMarks(workspace, gated.observation));
    const conclusion = await conclude(gated, workspace, withoutMovingBase(flags));
    const { summary, exitCode } = conclusion;
    const stepBeforeCommit = usesEvidence && conclusion.advisesCommit
      ? await stepToAcceptance(workspace, live)
      : undefined;
    const next = stepBeforeCommit ? nextHere(stepBeforeCommit, flags) : conclusion.next;
    const json = {
      status: check.status,
      snapshot_id: live.id,
      mode: live.mode.id,
      pass: record?.pass ?? null,
      run_record_path: record ? workspace.loops.runPaths(record.run_id).run_record_path : null,
      ...extentOf(live),
      gates: resultsOf(check),
      diagnostics: check.runs.flatMap(({ diagnostics }) => diagnostics),
      filtered_diagnostics: flags["show-filtered"] ? check.runs.flatMap(({ filtered }) => filtered) : undefined,
      excused_tests: countExcused(check.runs),
      not_selected: check.passedOver,
      changed_since_snapshot: gated.changedSinceSnapshot,
      changed_by_gates: driftedPaths(check).sort(),
      warnings: conclusion.hasGap ? [...warnings, summary] : warnings,
      next,
    };
    const summaryLine: Line = [[exitCode === EXIT.done ? "bold" : "red", summary]];
    const describe = () => [...heading("Gates", json), ...gateLines(check, flags["show-filtered"]), summaryLine];
    if (flags.json || !flags.format || flags.format === "text" || flags.format === "json") {
      const asText = !flags.json && (flags.format ?? (session.out.isTerminal ? "text" : "json")) === "text";
      session.print(flags, { json: asText ? { ...json, warnings } : json, text: describe, pipesJson: true });
      return exitCode;
    }
    const { fallbackFileOf, toCodeQuality, toGithubAnnotations, toSarif } = await import("../../gate/ci_formats.ts");
    const problem = exitCode > EXIT.problems ? summary : undefined;
    const report = {
      check,
      version: VERSION,
      snapshotId: live.id,
      fallbackFile: fallbackFileOf(workspace.repository.root, gated.observation),
      warnings: problem ? warnings : json.warnings,
      problem,
    };
    if (flags.format === "sarif") session.out.json(toSarif(report));
    else if (flags.format === "gitlab") session.out.json(await toCodeQuality(report));
    else session.out.ciCommands(toGithubAnnotations(report));
    session.activity.finish();
    session.err.lines([...describe(), nextLine(next)]);
    return exitCode;
  },
});

/** Undefined unless the branch has a charter that the work has yet to pass. Most have none, and load no code for it. */
async function stepToAcceptance(workspace: Workspace, live: LiveChange): Promise<string | undefined> {
  if (!exists(`${workspace.loops.folder.evidencePath}/accept`)) return undefined;
  const { openEvidence } = await import("../../evidence/open_evidence.ts");
  const { branchAcceptance } = await import("../../accept/acceptance_summary.ts");
  const acceptance = await branchAcceptance(await openEvidence(workspace), live);
  if (!acceptance?.isOutstanding) return undefined;
  const { verdict, next } = acceptance.summary;
  if (!verdict) return next;
  return `The acceptance's verdict is ${verdict}. ${next.startsWith("rereview ") ? `Run: ${next}` : next}`;
}

/** Only an edit to the config or to an attributes file can add a mark. Most changes have none, and load no code for it. */
async function warningsOfNewMarks({ objects, repository }: Workspace, observation: Observation): Promise<string[]> {
  const { live, config } = observation;
  const configPath = config.path && pathInside(repository.root, config.path);
  if (!live.content.some(({ path }) => path === configPath || isAttributesFile(path))) return [];
  const { newMarkWarnings } = await import("../../review/new_marks.ts");
  return await newMarkWarnings(objects, observation);
}

/** The second place is where format version 1 kept them. */
function mayHaveFindings({ evidencePath, path }: StateFolder): boolean {
  return exists(`${evidencePath}/facts`) || exists(`${path}/ledger.json`);
}

/** A snapshot that was taken with --cache-dir leads back to that folder. */
function stateFolderOf(snapshot: SnapshotDocument | undefined, home: string | undefined): string | undefined {
  const folder = snapshot?.run_record_path && dirname(dirname(dirname(snapshot.run_record_path)));
  return folder && dirname(folder) !== `${home}/loops` && exists(`${folder}/lock`) && exists(`${folder}/loops`)
    ? folder
    : undefined;
}
