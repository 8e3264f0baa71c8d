// Works out what the stored loop and run record become after a gate run. Nothing here writes.

import type { GateResult } from "../store/formats/gate_result.ts";
import type { GateMemory, Loop } from "../store/formats/loop.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { GateRunSummary, KeyedGateRun } from "./run_all.ts";

/** Tools quote source, so their output is shown but never stored. */
function withoutOutput(result: GateResult): GateResult {
  return { ...result, stdout_summary: "", stderr_summary: "", output_tail: "" };
}

/** True when the run vouches for exactly the content that is there now. */
export function isFullPass({ status, complete, created }: GateRunSummary): boolean {
  return status === "passed" && complete && created.length === 0;
}

export function loopAfter(loop: Loop, summary: GateRunSummary, live: LiveChange): Loop {
  const latest = summary.runs.map((run): GateMemory => ({
    // Once the content has moved under the gates, nobody knows which version each saw, so no key may match.
    key: summary.rewritten.length > 0 ? "" : run.key,
    pass: loop.pass,
    result: withoutOutput(run.result),
    open_slices: openSlicesAfter(run, loop),
  }));
  const ran = new Set(summary.runs.map(({ result }) => result.id));
  // After a complete run, the other gates are no longer planned, so they hold no slice open.
  const others = loop.gates
    .filter(({ result }) => !ran.has(result.id))
    .map((memory) => summary.complete ? { ...memory, open_slices: [] } : memory);

  let clean: Loop["clean"] = null;
  // In a loop with a reviewer, passing gates are not enough to call the content clean.
  if (isFullPass(summary) && !loop.review) clean = { head: live.head, content: live.content };
  else if (summary.status === "passed") clean = loop.clean;
  return { ...loop, gates: [...others, ...latest], clean };
}

function openSlicesAfter({ result, diagnostics }: KeyedGateRun, loop: Loop): string[] {
  if (result.status !== "failed") return [];
  // A gate that gave no verdict has cleared nothing, so its earlier slices stay open.
  const gaveNoVerdict = result.outcome === "errored" || result.outcome === "skipped";
  const earlier = loop.gates.find((memory) => memory.result.id === result.id);
  const open = new Set(gaveNoVerdict ? earlier?.open_slices : []);
  for (const { slice } of diagnostics) {
    if (typeof slice === "string") open.add(slice);
  }
  return [...open];
}

export function recordAfter(record: RunRecord, summary: GateRunSummary, live: LiveChange): RunRecord {
  const ran = new Set<string | null | undefined>(summary.runs.map(({ gate }) => gate.id));
  // Results of other gates stand only while they are about the same content.
  const keepsOthers = !summary.complete && record.gates_snapshot_id === live.id;
  const otherGates = keepsOthers ? record.gates.filter(({ id }) => !ran.has(id)) : [];
  const otherDiagnostics = keepsOthers ? record.diagnostics.filter(({ tool }) => !ran.has(tool)) : [];
  // Tools have not seen a staged version that differs from the disk, so the loop must go on.
  const sawEverything = summary.complete && !live.content.some((item) => item.staged);
  const foundNothing = ["passed", "empty", "no-gates"].includes(summary.status);
  return {
    ...record,
    gates_snapshot_id: live.id,
    gates: [...otherGates, ...summary.runs.map(({ result }) => withoutOutput(result))],
    diagnostics: [...otherDiagnostics, ...summary.runs.flatMap((run) => run.diagnostics)],
    stop_decision: sawEverything && foundNothing && record.snapshot_id === live.id ? "stop" : "continue",
  };
}
