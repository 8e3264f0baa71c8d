// `rereview gate`: runs the gates on the live change, and prints their results in the format asked for.

import { dirname } from "pathe";
import { builtinOf } from "../../config/schema.ts";
import { exists } from "../../disk.ts";
import { driftedPaths, type GateRunSummary } from "../../gate/run_all.ts";
import { gateChange, type GatedChange } from "../../gate/gate_change.ts";
import { countExcused, describeExcused } from "../../gate/run_gate.ts";
import { readRecord } from "../../store/files.ts";
import type { GateResult } from "../../store/formats/gate_result.ts";
import { type SnapshotDocument, SnapshotSchema } from "../../store/formats/pass.ts";
import { commitStep, extentOf, nothingToReview } from "../../snapshot/describe.ts";
import type { StateFolder } from "../../store/state_folder.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import type { SubjectSource, Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import { choice, command, text, toggle } from "../command.ts";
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
  repeatFlags,
  withoutMovingBase,
} from "../shared_flags.ts";
import type { Line } from "../terminal.ts";
import { VERSION } from "../version.ts";
import { heading } from "../views/change.ts";
import { gateLines } from "../views/gates.ts";

export default command({
  brief: "Run the linters and tests that the live change calls for",
  description: "It checks the files as they are now, in the mode and with the config of the latest snapshot.",
  positional: { placeholder: "ID", brief: "Run only these gates, and the planned gates that they depend on" },
  flags: {
    "no-cache": toggle("Run gates that have already passed on this content"),
    "show-filtered": toggle("List the findings that lie outside the change"),
    "final-pass": toggle("Run the final_always gates too, and use no cache"),
    "require-fresh-tree": toggle("Exit 3 if anything changed since the snapshot"),
    "ci-mode": toggle("Refuse untrusted commands, ignore the local override, and exit 4 on an empty change"),
    "allow-untrusted-gates": toggle("Leave trust_warning out of the results"),
    snapshot: text("FILE", "Record against this pass rather than the latest"),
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
      onStart(gate) {
        if (session.err.isTerminal && !builtinOf(gate)) session.progress(`running ${gate.id}`);
      },
    });
    const interruptedCode = interruption.exitCode();
    if (interruptedCode !== undefined) {
      session.err.lines(["Interrupted: the gates were stopped, and nothing was recorded", nextLine("rereview gate")]);
      return interruptedCode;
    }

    const { check, observation: { live }, record, warnings } = gated;
    if (usesEvidence && check.runs.some((run) => run.diagnostics.length > 0)) loneGates ??= await openLoneGates();
    if (loneGates) warnings.push(...await loneGates.enter(gated));
    const conclusion = conclude(gated, workspace.source, withoutMovingBase(flags));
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
      gates: check.runs.map(({ result }) => result),
      diagnostics: check.runs.flatMap(({ diagnostics }) => diagnostics),
      filtered_diagnostics: flags["show-filtered"] ? check.runs.flatMap(({ filtered }) => filtered) : undefined,
      excused_tests: countExcused(check.runs),
      not_selected: check.passedOver,
      changed_since_snapshot: gated.changedSinceSnapshot,
      changed_by_gates: driftedPaths(check).sort(),
      warnings: check.status === "no-gates" || check.status === "empty" ? [...warnings, summary] : warnings,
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
    const report = {
      check,
      version: VERSION,
      snapshotId: live.id,
      fallbackFile: fallbackFileOf(workspace.repository.root, gated.observation),
      warnings,
      problem: exitCode > EXIT.problems ? summary : undefined,
    };
    if (flags.format === "sarif") session.out.json(toSarif(report));
    else if (flags.format === "gitlab") session.out.json(await toCodeQuality(report));
    else session.out.ciCommands(toGithubAnnotations(report));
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

function conclude(
  { check, changedSinceSnapshot, observation }: GatedChange,
  source: SubjectSource,
  flags: Readonly<Record<string, unknown>>,
): { summary: string; exitCode: number; next: string; advisesCommit?: boolean } {
  const counts = tally(check);
  const again = `rereview gate${repeatFlags(flags)}${repeatFlags(flags, ["gates", "ci-mode"])}`;
  const errored = check.runs.map(({ result }) => result).filter(({ outcome }) => outcome === "errored");
  const firstErrored = errored.find(({ blocking }) => blocking) ?? errored[0];
  const hintFor = ({ id, ci_refused }: GateResult) => {
    const hint = ci_refused
      ? `Mark ${id} "trusted" and "allow_in_ci" in the config`
      : `Mend ${id} ("rereview doctor" checks the set-up)`;
    return `${hint}, then run: ${again} ${shellWord(id)}`;
  };
  switch (check.status) {
    case "errored":
      return {
        summary: `Could not judge: ${counts}`,
        exitCode: EXIT.broken,
        next: firstErrored ? hintFor(firstErrored) : again,
      };
    case "failed":
      return {
        summary: `The change has problems: ${counts}`,
        exitCode: EXIT.problems,
        next: `Fix them, then run: ${again}`,
      };
    case "stale":
      return {
        summary: "The content changed while the gates ran, so it is not checked as it stands",
        exitCode: EXIT.stale,
        next: again,
      };
    case "empty":
      return {
        summary: "There is no change, so nothing was checked",
        exitCode: flags["ci-mode"] ? EXIT.broken : EXIT.done,
        next: nothingToReview(source),
      };
    case "no-gates":
      return {
        summary: `No gate ${errored.length ? "gave a verdict on" : "applies to"} this change, so nothing was checked`,
        exitCode: EXIT.done,
        next: firstErrored ? hintFor(firstErrored) : `Add a gate for these files to the config, then run: ${again}`,
      };
    case "passed": {
      const commit = `Read the change with "rereview diff", then ${commitStep(observation.live)}`;
      let next = commit;
      if (changedSinceSnapshot.length > 0) next = `rereview snapshot${repeatFlags(flags)}`;
      if (source.kind !== "worktree") next = `rereview review${repeatFlags(flags)}${repeatFlags(flags, ["gates"])}`;
      if (!check.complete || check.created.length > 0) next = again;
      const summary = `${check.complete ? "The" : "These"} gates pass: ${counts}`;
      return { summary, exitCode: EXIT.done, next, advisesCommit: next === commit };
    }
  }
}

function tally({ runs }: GateRunSummary): string {
  const outcomes = [...Map.groupBy(runs, ({ result }) => result.outcome)]
    .map(([outcome, some]) => `${some.length} ${outcome}`).join(", ");
  const excused = countExcused(runs);
  return excused > 0 ? `${outcomes}; ${describeExcused(excused)}` : outcomes;
}
