// Decides which of a gate's diagnostics the base already has.

import type { Gate } from "../../config/schema.ts";
import type { CommandLine } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import type { FilteredDiagnostics } from "../diagnostics.ts";
import type { Execution } from "../execute.ts";

export interface Compared extends Pick<FilteredDiagnostics, "kept" | "filtered"> {
  warnings: string[];
}

export function keepNew(
  _gate: Gate,
  { kept, filtered }: FilteredDiagnostics,
  _run: { context: GateContext; command: CommandLine; execution: Execution },
): Promise<Compared> {
  return Promise.resolve({ kept, filtered, warnings: [] });
}
