import type { LiveChange } from "../snapshot/live_change.ts";
import type { Slicer } from "../snapshot/slices.ts";
import type { Workspace } from "../snapshot/workspace.ts";

/** What every gate of one run shares. */
export interface GateContext {
  workspace: Workspace;
  live: LiveChange;
  slicer: Slicer;
  finalPass: boolean;
  ciMode: boolean;
  allowUntrusted: boolean;
  signal?: AbortSignal;
}
