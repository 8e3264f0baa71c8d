// Finds which of a gate's diagnostics the base has too. One counts as old only on positive evidence: the base has its
// own of the same rule and message, on the same line.

import { basename } from "pathe";
import { type Gate, parsesTests } from "../../config/schema.ts";
import type { Change } from "../../git/version.ts";
import type { Diagnostic } from "../../store/formats/gate_result.ts";
import type { CommandLine } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import type { FilteredDiagnostics } from "../diagnostics.ts";
import { BaseLines, changesOnDisk } from "./base_lines.ts";
import { whyItMayHaveStoppedEarly } from "./early_stop.ts";
import { identityOf } from "./identity.ts";
import { whyChangeAltersGate } from "./obstacles.ts";
import { findingsOnBase } from "./run_on_base.ts";

const UNRESOLVED_IMPORT =
  /^(TS2307|TS2792|TS6305|import-not-found|reportMissingImports)$|no-(unresolved|missing-import)$/;
const RESOLUTION_SETTINGS = /^(package\.json|[jt]sconfig.*\.json|pyproject\.toml|setup\.cfg|\.?mypy\.ini)$/;

export type Comparison = { old: ReadonlySet<Diagnostic> } | { problem: string };

export async function compareWithBase(
  gateAsRun: Gate,
  { kept, fatal }: FilteredDiagnostics,
  { context, command }: { context: GateContext; command: CommandLine },
): Promise<Comparison> {
  const { gate, workspace } = context.outsideCheckout ?? { gate: gateAsRun, workspace: context.workspace };
  const { live, workspace: { repository: { root } } } = context;
  if (!live.base.commit) return { old: new Set() };
  if (gate.parser.type === "exit-code") return { problem: "the gate has no parser, and an exit code names no finding" };
  if (parsesTests(gate)) return { problem: "tests are never compared (dismiss a test that already fails)" };

  const changes = changesOnDisk(live);
  const lines = await BaseLines.of(workspace.objects, live, kept);
  const distrustsImports = changes.some(mayBreakImports);
  const candidates = kept.flatMap((diagnostic) => {
    const place = lines.placeInBase(diagnostic);
    // The base has no built or generated files, so an import may fail there for another reason.
    if (!place || (distrustsImports && UNRESOLVED_IMPORT.test(diagnostic.rule ?? ""))) return [];
    return { diagnostic, identity: identityOf(diagnostic, place, root) };
  });
  const files = command.files.flatMap((path) => lines.pathInBase(path) ?? []);
  const baseHasNoneOfTheFiles = command.files.length > 0 && files.length === 0;
  if (baseHasNoneOfTheFiles || candidates.every(({ diagnostic }) => diagnostic.severity === "none")) {
    return { old: new Set() };
  }
  if (fatal.size > 0) return { problem: "a syntax error, or an error that stopped the tool, may hide other findings" };
  const problem = whyItMayHaveStoppedEarly(gate, kept, root) ??
    await whyChangeAltersGate(gate, changes, workspace.objects);
  if (problem) return { problem };

  const base = await findingsOnBase(gate, files, { ...context, workspace, outsideCheckout: undefined });
  if ("problem" in base) return base;
  // Each of the base's findings stands for one, so a second of the same kind on a line is new.
  const unmatched = Map.groupBy(base.findings, (identity) => identity);
  const matched = candidates.filter(({ identity }) => unmatched.get(identity)?.pop());
  return { old: new Set(matched.map(({ diagnostic }) => diagnostic)) };
}

function mayBreakImports({ path, to }: Change): boolean {
  return !to || RESOLUTION_SETTINGS.test(basename(path));
}
