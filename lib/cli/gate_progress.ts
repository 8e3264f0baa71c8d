// Tells the user of each gate as it starts and ends, and reads the flags that cut a run of the gates short.

import { builtinOf } from "../config/schema.ts";
import type { GateRunOptions } from "../gate/run_all.ts";
import type { Activity } from "./activity.ts";
import { repeated, toggle, type Values } from "./command.ts";
import type { OutputFlags, Session } from "./session.ts";
import { refuseBoth } from "./common_flags.ts";
import { endedGateLine, findingsPreview } from "./views/gates.ts";

export const SHORTER_RUN_FLAGS = {
  skip: repeated("ID", "Leave this gate out, and those that depend on it. The best result is then partial"),
  "fail-fast": toggle("Stop slow gates once a blocking one has failed (default on a terminal, without --json)"),
  "no-fail-fast": toggle("Run every gate to its end"),
};

type Flags = Values<typeof SHORTER_RUN_FLAGS> & OutputFlags & { "keep-going"?: boolean; "ci-mode"?: boolean };

export function shorterRun({ out }: Session, flags: Flags): Pick<GateRunOptions, "skip" | "failFast"> {
  refuseBoth(flags, "fail-fast", "no-fail-fast");
  const isWatched = out.isTerminal && !flags.json && (flags.format ?? "text") === "text";
  const wantsEveryResult = flags["no-fail-fast"] || flags["keep-going"] || flags["ci-mode"];
  return {
    skip: flags.skip?.flatMap((ids) => ids.split(",")),
    failFast: flags["fail-fast"] || (isWatched && !wantsEveryResult),
  };
}

export function watchGates(activity: Activity, signal: AbortSignal | undefined): GateRunOptions["onStart"] {
  return (gate) => {
    // A built-in is too quick to wait for, so only its findings are news.
    const end = builtinOf(gate) ? undefined : activity.begin(`gate ${gate.id}: running`);
    return (run, { isRunEnding }) => {
      if (signal?.aborted) return end?.();
      end?.(endedGateLine(run.result));
      const hasFailed = run.result.outcome === "failed" || run.result.outcome === "errored";
      if (isRunEnding) activity.dropHeld();
      else if (hasFailed) activity.preview([...end ? [] : [endedGateLine(run.result)], ...findingsPreview(run)]);
    };
  };
}
