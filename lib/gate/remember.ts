import type { GateResult } from "../store/formats/gate_result.ts";
import type { GateMemory, Loop } from "../store/formats/loop.ts";
import type { RunRecord } from "../store/formats/pass.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { GateRunSummary } from "./run_all.ts";

/** Tools quote source, so their output is shown but never stored. */
function withoutOutput(result: GateResult): GateResult {
  return { ...result, stdout_summary: "", stderr_summary: "", output_tail: "" };
}

/** True when the check vouches for exactly the content that is there now. */
export function isFullPass({ status, complete, created }: GateRunSummary): boolean {
  return status === "passed" && complete && created.length === 0;
}

export function loopAfter(loop: Loop, check: GateRunSummary, live: LiveChange): Loop {
  const latest = check.runs.map(({ key, result, diagnostics }): GateMemory => {
    const gaveNoVerdict = result.outcome === "errored" || result.outcome === "skipped";
    const earlier = gaveNoVerdict ? loop.gates.find((memory) => memory.result.id === result.id)?.open_slices ?? [] : [];
    const open = result.status === "failed" ? [...earlier, ...diagnostics.flatMap(({ slice }) => slice ?? [])] : [];
    // Once the content has moved under the gates, nobody knows which version each of them saw.
    return {
      key: check.rewritten.length ? "" : key,
      pass: loop.pass,
      result: withoutOutput(result),
      open_slices: [...new Set(open)],
    };
  });
  const others = loop.gates.filter(({ result }) => !latest.some((memory) => memory.result.id === result.id))
    .map((memory) => check.complete ? { ...memory, open_slices: [] } : memory);
  const clean = isFullPass(check) && !loop.review
    ? { head: live.head, content: live.content }
    : check.status === "passed"
    ? loop.clean
    : null;
  return { ...loop, gates: [...others, ...latest], clean };
}

export function recordAfter(record: RunRecord, check: GateRunSummary, live: LiveChange): RunRecord {
  const ran = new Set(check.runs.map(({ gate }) => gate.id));
  // Results of other gates stand only while they are about the same content.
  const keepsOthers = !check.complete && record.gates_snapshot_id === live.id;
  // Tools have not seen a staged version that differs from the disk.
  const settled = check.complete && !live.content.some((item) => item.staged) &&
    ["passed", "empty", "no-gates"].includes(check.status);
  return {
    ...record,
    gates_snapshot_id: live.id,
    gates: [
      ...keepsOthers ? record.gates.filter(({ id }) => !ran.has(id)) : [],
      ...check.runs.map(({ result }) => withoutOutput(result)),
    ],
    diagnostics: [
      ...keepsOthers ? record.diagnostics.filter(({ tool }) => !ran.has(tool!)) : [],
      ...check.runs.flatMap((run) => run.diagnostics),
    ],
    stop_decision: settled && record.snapshot_id === live.id ? "stop" : "continue",
  };
}
