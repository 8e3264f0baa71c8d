// The step of a gate's run that applies `"filter_mode": "new"`.

import { builtinOf, type Gate } from "../../config/schema.ts";
import type { CommandLine } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import type { FilteredDiagnostics } from "../diagnostics.ts";
import type { Execution } from "../execute.ts";

export interface Compared extends Pick<FilteredDiagnostics, "kept" | "filtered"> {
  warnings: string[];
}

export const CANNOT_COMPARE = "Cannot compare with the base";

/** For a result from which one of the other filters has dropped findings. */
export const FILTER_HINT =
  'A change can cause a finding on a line that it leaves alone; "filter_mode": "new" drops only what the base has too';

export async function keepNew(
  gate: Gate,
  placed: FilteredDiagnostics,
  run: { context: GateContext; command: CommandLine; execution: Execution },
): Promise<Compared> {
  const { kept, filtered } = placed;
  // A built-in reports only what the change adds.
  if (gate.filter_mode !== "new" || builtinOf(gate) || run.execution.broken || kept.length === 0) {
    return { kept, filtered, warnings: [] };
  }
  const { compareWithBase } = await import("./compare_with_base.ts");
  const comparison = await compareWithBase(gate, placed, run);
  if ("problem" in comparison) {
    return { kept, filtered, warnings: [`${CANNOT_COMPARE}, so old findings count too: ${comparison.problem}`] };
  }
  const { old } = comparison;
  return { kept: kept.filter((diagnostic) => !old.has(diagnostic)), filtered: [...old], warnings: [] };
}
