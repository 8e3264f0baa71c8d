// The reasons not to trust a comparison with the base that can be seen without running anything there.

import { basename, join } from "pathe";
import { isJsonObject, JsoncDocument, type JsonObject, valueAt } from "../../config/jsonc.ts";
import type { Gate } from "../../config/schema.ts";
import { canonicalJson } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { blobIdsOf, type Change, MODE, type Version } from "../../git/version.ts";
import { declaresDependencies, declareTheSame } from "../../snapshot/checkout/declarations.ts";
import type { Diagnostic } from "../../store/formats/gate_result.ts";
import { someOf } from "../../wording.ts";
import { gateFolder } from "../command_line.ts";
import { textAt } from "../frozen/gate_checkout.ts";
import { selfContainedTool, wordsOf } from "../frozen/tools.ts";

/** What decides a gate's output. Its other keys only decide when it runs, and what is made of the output. */
const DEFINING_KEYS = ["argv", "cwd", "env", "parser", "findings_exit_codes"] as const;

const INTERPRETER = /^((ba|z|da)?sh|node|tsx|bun|python[\d.]*|ruby|perl|run|source)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const TASK_FILES: Readonly<Record<string, RegExp>> = {
  make: /^(GNU)?[Mm]akefile$|\.mk$/,
  just: /^\.?[Jj]ustfile$/,
  task: /^(Taskfile\.ya?ml|deno\.jsonc?)$/,
  tox: /^tox\.(ini|toml)$/,
  nox: /^noxfile\.py$/,
};
/** Commands that report no findings of their own, so that they do not stop a chain because of an old one. */
const PREPARATION = /^\W*(cd|export|source|set|test|grep|echo|mkdir)\s|^\s*[.[]\s/;
/** The errors of tsc's parser and options. While there is one, it checks no types. */
const TSC_EARLY_RULE = /^TS(1\d{3}|2657|5\d{3}|6\d[0-2]\d|8\d{3}|1[78]\d{3})$/;

/** If a tool stops at an old finding, it never reports a new one that lies behind it. */
export function whyItMayHaveStoppedEarly(gate: Gate, found: readonly Diagnostic[], root: string): string | undefined {
  const texts = [gate.argv.join(" "), ...scriptsCalled(gate, textAt(join(root, gateFolder(gate), "package.json")))];
  const words = wordsOf(texts);
  const commands = [...gate.argv, ...texts.slice(1)].flatMap((text) => text.split("&&").slice(0, -1));
  if (commands.some((command) => !PREPARATION.test(command))) {
    return "what follows && in its command does not run after a finding (give each tool a gate of its own)";
  }
  const isRecursive = words.some((word) => PACKAGE_MANAGER.test(word)) &&
    words.some((word) => /^(-r|--recursive|foreach)$/.test(word));
  const runsPackages = isRecursive || words.some((word) => /^(turbo|lerna|nx)$/.test(basename(word)));
  if (runsPackages && !words.some((word) => /^--(no-bail|continue)/.test(word))) {
    return "its command stops at the first package with a finding (give each package a gate of its own)";
  }
  if (gate.parser.type !== "tsc") return undefined;
  if (words.includes("--build") || words.includes("-b")) {
    return "tsc --build may stop at the first project with an error";
  }
  const sawNoTypes = found.every(({ rule }) => TSC_EARLY_RULE.test(rule ?? ""));
  return sawNoTypes ? "tsc may have stopped before it checked any types" : undefined;
}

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
    if (isOwnManifest && String(scriptsCalled(gate, before)) !== String(scriptsCalled(gate, after))) {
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

/** The scripts of a package.json that the gate's command calls, directly or through one another. */
function scriptsCalled(gate: Gate, manifest: string): string[] {
  const scripts = valueAt(jsonIn(manifest), ["scripts"]);
  const names = new Set(wordsOf(gate.argv));
  if (!isJsonObject(scripts) || ![...names].some((word) => PACKAGE_MANAGER.test(basename(word)))) return [];
  const called: string[] = [];
  // A set's iterator also visits what is added on the way.
  for (const name of names) {
    const script = scripts[name];
    if (typeof script !== "string") continue;
    called.push(script);
    for (const word of wordsOf([script])) names.add(word);
  }
  return called;
}

function definitionIn(config: string, { id }: Gate): string | undefined {
  const gates = config.includes('"gates"') ? jsonIn(config).gates : undefined;
  const gate = [gates].flat().filter(isJsonObject).find((other) => other.id === id);
  return gate && canonicalJson(DEFINING_KEYS.map((key) => gate[key]));
}

function jsonIn(text: string): JsonObject {
  try {
    return new JsoncDocument("", text).value;
  } catch (error) {
    if (error instanceof Failure) return {};
    throw error;
  }
}
