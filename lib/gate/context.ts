// The inputs that a run hands to each of its gates.

import type { Gate } from "../config/schema.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Slicer } from "../snapshot/slices.ts";
import type { Workspace } from "../snapshot/workspace.ts";

/** What a person has let pass. */
export interface Suppressions {
  /** Gates that are not run, each with the reason. */
  waived: ReadonlyMap<string, string>;
  isDismissed(gateId: string, diagnostic: Diagnostic): boolean;
}

/** What every gate of one run shares. */
export interface GateContext {
  workspace: Workspace;
  live: LiveChange;
  slicer: Slicer;
  /** The config's `generated`. */
  generatedGlobs: readonly string[];
  useCache: boolean;
  finalPass: boolean;
  ciMode: boolean;
  allowUntrusted: boolean;
  suppressions?: Suppressions;
  signal?: AbortSignal;
  /** Set in a checkout, where `workspace` has the checkout's root and environment, and the gate has its paths. */
  outsideCheckout?: { gate: Gate; workspace: Workspace };
}
