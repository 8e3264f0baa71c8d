import { matchAny, type PathMatcher } from "../config/glob.ts";
import { builtinOf, type Gate } from "../config/schema.ts";
import { digestValue } from "../digest.ts";
import { sameVersion } from "../git/version.ts";
import { changesIn, type LiveChange } from "../snapshot/live_change.ts";
import { type CommandLine, gateFolder } from "./command_line.ts";

/** The globs start at the root, but one that was meant for the gate's folder must not keep a stale pass alive. */
export function inputsOf(gate: Gate): PathMatcher {
  const [globs, cwd] = [gate.inputs ?? ["**"], gateFolder(gate)];
  return matchAny(cwd ? [...globs, ...globs.map((glob) => `${cwd}/${glob}`)] : globs);
}

/** A hash of everything that a gate's result depends on. While it holds, so does the result. */
export function cacheKey(
  gate: Gate,
  live: LiveChange,
  { command, finalPass }: { command: CommandLine; finalPass: boolean },
): Promise<string> {
  const declared = inputsOf(gate);
  const passed = new Set(command.files);
  const isInput = ({ path }: { path: string }) => !gate.inputs || declared(path) || passed.has(path);
  // Tools read the whole disk, whatever the mode covers. Only git also sees what is staged.
  const seesStages = gate.argv.some((word) => /(^|[\s/])git(\s|$)|--(cached|staged)\b/.test(word));
  const onDisk = [...live.paths.values()].filter(isInput).flatMap(({ path, base, head, index, disk }) => {
    return seesStages ? [[path, head, index, disk]] : sameVersion(base, disk) ? [] : [[path, disk]];
  });
  const inScope = changesIn(live, gate.scope).filter(isInput);
  const finality = builtinOf(gate) === "policy" && gate.policy!.require_final_pass && finalPass;
  return digestValue([gate, command.argv, live.base.commit, onDisk, inScope, finality]);
}
