// Turns what a gate reported into diagnostics: placed in a file, redacted, filtered and sorted.

import { builtinOf, type Gate, parsesTests } from "../config/schema.ts";
import type { Diagnostic } from "../store/formats/gate_result.ts";
import type { Redactor } from "../store/redaction.ts";
import { gateFolder, isGitDiff } from "./command_line.ts";
import type { GateContext } from "./context.ts";
import { buildFilter } from "./filter.ts";
import { MESSAGE_LENGTH, REDACTION_WINDOW } from "./output_summary.ts";
import type { Reported } from "./parsers/parser.ts";
import { PathResolver } from "./placement.ts";
import { TestIdentities } from "./test_identity.ts";

export interface FilteredDiagnostics {
  kept: Diagnostic[];
  /** What the gate's `filter_mode` dropped. */
  filtered: Diagnostic[];
  /** Those of `kept` that no filter may drop, such as a syntax error. */
  fatal: ReadonlySet<Diagnostic>;
}

export async function toDiagnostics(
  gate: Gate,
  found: readonly Reported[],
  { context, redactor }: { context: GateContext; redactor: Redactor },
): Promise<FilteredDiagnostics> {
  const kept: Diagnostic[] = [];
  const filtered: Diagnostic[] = [];
  const fatalOnes = new Set<Diagnostic>();
  if (found.length === 0) return { kept, filtered, fatal: fatalOnes };
  const resolvePath = await pathResolverFor(gate, context);
  const redact = cachedRedaction(redactor);
  const belongsToChange = await buildFilter(gate, context);
  const { root } = context.workspace.repository;
  const identities = new TestIdentities(root);
  for (const { severity, message: printed, rule, file, line, column, fatal, overrides, test } of found) {
    const spellings = file && gate.parser.type === "go-test-json" ? endingsOf(file) : [file];
    const path = spellings.map((spelling) => spelling ? resolvePath(spelling) : undefined).find(Boolean);
    const message = parsesTests(gate) ? printed.replaceAll(`${root}/`, "") : printed;
    const diagnostic: Diagnostic = {
      tool: redact(overrides?.tool ?? gate.id),
      severity,
      message: redact(message.slice(0, REDACTION_WINDOW)).slice(0, MESSAGE_LENGTH),
      scope: overrides?.scope ?? gate.scope,
      blocking: overrides?.blocking ?? gate.blocking,
      rule: rule ? redact(rule) : null,
      file: path ?? null,
      line: line ?? null,
      column: column ?? null,
      slice: overrides?.slice ?? (path ? context.slicer.sliceOf(path) : null),
    };
    if (test) diagnostic.test = await identities.of(redact(test.name), test.failure);
    if (file && !path) {
      diagnostic.file = redact(file);
      diagnostic.unplaced = true;
    }
    if (fatal) fatalOnes.add(diagnostic);
    if (fatal || belongsToChange(diagnostic)) kept.push(diagnostic);
    else filtered.push(diagnostic);
  }
  return { kept: kept.sort(byPlace), filtered: filtered.sort(byPlace), fatal: fatalOnes };
}

/** Go names a file by its package's import path, of which only some ending is a path in the module. Longest first. */
function endingsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, start) => parts.slice(start).join("/"));
}

async function pathResolverFor(
  gate: Gate,
  { workspace, live }: GateContext,
): Promise<(printed: string) => string | undefined> {
  // A built-in names the change's own paths, so there is nothing to look for on disk.
  if (builtinOf(gate)) return (path) => path;
  // Git names files from the root wherever it runs, and some other tools do too.
  const folders = isGitDiff(gate) ? ["", gateFolder(gate)] : [gateFolder(gate), ""];
  const { root, git } = workspace.repository;
  const ignoresCase = await git.answer(["config", "--type=bool", "core.ignoreCase"]) === "true";
  const resolver = new PathResolver(root, [...new Set(folders)], live, ignoresCase);
  return (printed) => resolver.resolve(printed);
}

/** A tool repeats its name, rules and messages thousands of times, and redaction runs many patterns on each. */
function cachedRedaction(redactor: Redactor): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    const redacted = known.get(text) ?? redactor.text(text);
    known.set(text, redacted);
    return redacted;
  };
}

function byPlace(a: Diagnostic, b: Diagnostic): number {
  const firstFile = a.file ?? "";
  const secondFile = b.file ?? "";
  if (firstFile !== secondFile) return firstFile < secondFile ? -1 : 1;
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}
