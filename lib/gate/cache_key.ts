// Says what a gate's result depends on, so that a pass is reused only while all of that is unchanged.

import { matchAny, type PathMatcher } from "../config/glob.ts";
import { builtinOf, type Gate } from "../config/schema.ts";
import { digestValue } from "../digest.ts";
import { isAttributesFile } from "../git/attributes.ts";
import { sameVersion } from "../git/version.ts";
import { changesIn, type LiveChange } from "../snapshot/live_change.ts";
import { isEditorConfig } from "./builtins/editorconfig.ts";
import { type CommandLine, gateFolder } from "./command_line.ts";

/** The globs start at the root, but one that was meant for the gate's folder must not keep a stale pass alive. */
export function inputsOf(gate: Gate): PathMatcher {
  const globs = gate.inputs ?? ["**"];
  const cwd = gateFolder(gate);
  return matchAny(cwd ? [...globs, ...globs.map((glob) => `${cwd}/${glob}`)] : globs);
}

interface KeyInputs {
  command: CommandLine;
  finalPass: boolean;
  /** The config's `generated`. */
  generatedGlobs: readonly string[];
}

/** A hash of everything that a gate's result depends on. While it holds, so does the result. */
export function cacheKey(
  gate: Gate,
  live: LiveChange,
  { command, finalPass, generatedGlobs }: KeyInputs,
): Promise<string> {
  const isDeclared = inputsOf(gate);
  const passedAsArguments = new Set(command.files);
  const isInput = ({ path }: { path: string }) => !gate.inputs || isDeclared(path) || passedAsArguments.has(path);
  // Tools read the whole disk, whatever the mode covers. Only git also sees what is staged.
  const seesStages = gate.argv.some((word) => /(^|[\s/])git(\s|$)|--(cached|staged)\b/.test(word));
  const onDisk: unknown[] = [];
  for (const { path, base, head, index, disk } of [...live.paths.values()].filter(isInput)) {
    if (seesStages) onDisk.push([path, head, index, disk]);
    else if (!sameVersion(base, disk)) onDisk.push([path, disk]);
  }
  const inScope = changesIn(live, gate.scope).filter(isInput);
  const meetsFinalPassRule = builtinOf(gate) === "policy" && gate.policy?.require_final_pass && finalPass;
  const dependencies: unknown[] = [gate, command.argv, live.base.commit, onDisk, inScope, meetsFinalPassRule];
  // These checks obey the change's exemptions, even where the gate's scope or inputs leave those files out.
  if (builtinOf(gate) === "whitespace" || builtinOf(gate) === "conflict-markers") {
    dependencies.push(...live.content.filter(({ path }) => mayGrantExemptions(path)));
  }
  if (builtinOf(gate) === "whitespace") dependencies.push(...generatedGlobs);
  return digestValue(dependencies);
}

function mayGrantExemptions(path: string): boolean {
  return isAttributesFile(path) || isEditorConfig(path);
}
