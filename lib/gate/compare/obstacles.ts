// The reasons not to trust a comparison with the base that can be seen without running anything there.

import { basename, join } from "pathe";
import { isJsonObject } from "../../config/jsonc.ts";
import type { Gate } from "../../config/schema.ts";
import { canonicalJson } from "../../digest.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { blobIdsOf, type Change, MODE, type Version } from "../../git/version.ts";
import { declaresDependencies, declareTheSame } from "../../snapshot/checkout/declarations.ts";
import { someOf } from "../../wording.ts";
import { gateFolder } from "../command_line.ts";
import { selfContainedTool, wordsOf } from "../frozen/tools.ts";
import { jsonIn, scriptsCalled } from "./package_scripts.ts";

/** What decides a gate's output. Its other keys only decide when it runs, and what is made of the output. */
const DEFINING_KEYS = ["argv", "cwd", "env", "parser", "findings_exit_codes"] as const;

const INTERPRETER = /^((ba|z|da)?sh|node|tsx|bun|python[\d.]*|ruby|perl|run|source)$/;
const TASK_FILES: Readonly<Record<string, RegExp>> = {
  make: /^(GNU)?[Mm]akefile$|\.mk$/,
  just: /^\.?[Jj]ustfile$/,
  task: /^(Taskfile\.ya?ml|deno\.jsonc?)$/,
  tox: /^tox\.(ini|toml)$/,
  nox: /^noxfile\.py$/,
};

/** The base would be run with the change's dependencies or command, so what those break would look old. */
export async function whyChangeAltersGate(
  gate: Gate,
  changes: readonly Change[],
  objects: ObjectStore,
): Promise<string | undefined> {
  const script = changes.find((change) => isScriptOf(gate, change));
  if (script) return `the change touches the gate's script, ${script.path}`;

  const toRead = changes.filter(({ path }) => declaresDependencies(path) || /\.jsonc?$/.test(path));
  const blobs = await objects.readBlobs(blobIdsOf(toRead));
  const textOf = (version: Version | null): string => {
    const bytes = version && blobs.get(version.oid);
    // Two versions that are too large to be stored must not pass for the same.
    return bytes ? new TextDecoder().decode(bytes) : version?.oid ?? "";
  };
  const words = wordsOf(gate.argv);
  const declaring: string[] = [];
  for (const { path, from, to } of toRead) {
    const [before, after] = [textOf(from), textOf(to)];
    if (declaresDependencies(path) && !declareTheSame(path, [before, after], selfContainedTool(gate))) {
      declaring.push(path);
    }
    // A repository's first config replaces no earlier definition.
    if (from && definitionIn(before, gate) !== definitionIn(after, gate)) {
      return `the change touches the gate's definition in ${path}`;
    }
    const isOwnManifest = path === join(gateFolder(gate), "package.json");
    if (isOwnManifest && String(scriptsCalled(words, before)) !== String(scriptsCalled(words, after))) {
      return `the change touches the gate's script in ${path}`;
    }
  }
  return declaring.length > 0 ? `the change touches the dependencies or toolchain in ${someOf(declaring)}` : undefined;
}

function isScriptOf(gate: Gate, { path, to }: Change): boolean {
  const words = wordsOf(gate.argv).filter((word) => !word.startsWith("-"));
  return words.some((word, position) => {
    if (Object.hasOwn(TASK_FILES, word) && TASK_FILES[word]?.test(basename(path))) return true;
    if (join(gateFolder(gate), word) !== path) return false;
    const isCalled = word.startsWith("./") && to?.mode === MODE.executable;
    return position === 0 || isCalled || INTERPRETER.test(basename(words[position - 1] ?? ""));
  });
}

function definitionIn(config: string, { id }: Gate): string | undefined {
  const gates = config.includes('"gates"') ? jsonIn(config).gates : undefined;
  const gate = [gates].flat().filter(isJsonObject).find((other) => other.id === id);
  return gate && canonicalJson(DEFINING_KEYS.map((key) => gate[key]));
}
