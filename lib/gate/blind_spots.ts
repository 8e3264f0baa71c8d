// Finds gaps in the config: changed code that no gate checks, and gates whose inputs match nothing.

import { matchAny } from "../config/glob.ts";
import { builtinOf, type Gate } from "../config/schema.ts";
import { listFiles } from "../git/scan.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";
import { inputsOf } from "./cache_key.ts";

const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|rb|java|kt|swift|c|cc|cpp|cs|php)$/;

/** Names the changed code that selects none of the config's commands, such as a package that is newer than the config. */
export function ungatedWarnings(gates: readonly Gate[], live: LiveChange): string[] {
  const commands = gates.filter((gate) => !builtinOf(gate));
  if (commands.length === 0 || commands.some((gate) => !gate.when_paths)) return [];
  const selects = matchAny(commands.flatMap((gate) => gate.when_paths ?? []));
  const paths = live.content.map(({ path }) => path).filter((path) => SOURCE_FILE.test(path) && !selects(path));
  return paths.length ? [`No command checks ${someOf(paths)}; add a gate, or widen one's when_paths`] : [];
}

/** Gates whose `inputs` match no file at all. Their results would stand for ever, so they are never reused. */
export async function gatesWithNoInputs(
  { repository }: Workspace,
  { gates, live }: { gates: readonly Gate[]; live: LiveChange },
): Promise<Gate[]> {
  const withoutInputsAmong = (some: readonly Gate[], files: readonly string[]) =>
    some.filter((gate) => gate.inputs && !files.some(inputsOf(gate)));
  // A changed file usually settles it, which spares a walk of the whole tree.
  const changed = [...live.paths.values()].filter(({ disk }) => disk).map(({ path }) => path);
  const doubtful = withoutInputsAmong(gates, changed);
  return doubtful.length > 0 ? withoutInputsAmong(doubtful, await listFiles(repository)) : [];
}
