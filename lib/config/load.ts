// Finds a repository's config, merges in the local override, validates it, and hashes it with its rule files.

import { resolve } from "pathe";
import genericConfig from "../../adapters/generic/gates.jsonc" with { type: "text" };
import { digestText, digestValue } from "../digest.ts";
import { exists, pathInside } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readText } from "../store/files.ts";
import type { ConfigRequest } from "../store/formats/loop.ts";
import { type ConfigProblem, globsOf } from "./cross_checks.ts";
import { matchAny, normalisePath } from "./glob.ts";
import { formatKeyPath, isJsonObject, JsoncDocument, type JsonObject, type KeyPath, valueAt } from "./jsonc.ts";
import { type Config, gateFor } from "./schema.ts";
import { validateConfig } from "./validate.ts";

export const CONFIG_FILE = "rereview.jsonc";
export const PYTHON_CONFIG_FILE = "review-fix-loop.gates.json";
export const LOCAL_OVERRIDE_FILE = ".review-fix-loop.local.json";

/** What a command with no config flag asks for. */
export const USUAL_CONFIG: ConfigRequest = { ruleFiles: [], noLocalOverride: false };

export interface Provenance {
  config_sources: string[];
  local_override_available: boolean;
  local_override_applied: boolean;
  local_override_disabled: boolean;
  local_override_path: string | null;
}

export interface LoadedConfig {
  /** Null for the built-in config. */
  path: string | null;
  values: Config;
  /** As written, with the override merged in and no defaults. */
  effective: JsonObject;
  hash: string;
  ruleHashes: Record<string, string>;
  provenance: Provenance;
  warnings: string[];
  /** One line that names the file, the key and the problem. */
  describe(problem: ConfigProblem): string;
}

export async function loadConfig(root: string, request = USUAL_CONFIG): Promise<LoadedConfig> {
  const warnings: string[] = [];
  const path = findConfig(root, request.path, warnings);
  const overridePath = `${root}/${LOCAL_OVERRIDE_FILE}`;
  const available = exists(overridePath);
  const applied = available && !request.noLocalOverride;
  const main = path ? readConfigFile(root, path) : new JsoncDocument("the built-in config", genericConfig);
  const override = applied ? readConfigFile(root, overridePath) : undefined;

  const effective = merge(main.value, override?.value ?? {});
  const describe = ({ path, problem }: ConfigProblem): string => {
    const document = override && isOverridden(override, path) ? override : main;
    return `${document.locate(path)}: ${formatKeyPath(path)} ${problem}`;
  };
  const validated = validateConfig(effective);
  if ("error" in validated) throw new Failure("usage", describe(validated.error), validated.error.hint);
  const { config } = validated;
  config.gates.push(...config.rules.flatMap(gateFor));
  warnings.push(...validated.warnings.map((warning) => `${describe(warning)}. ${warning.hint}`));

  const ruleFile = (name: string) => pathInside(root, name) ?? normalisePath(name);
  config.rule_files = [...new Set([...config.rule_files, ...request.ruleFiles].map(ruleFile))];
  effective.rule_files = config.rule_files;
  const [hash, ruleHashes] = await Promise.all([
    digestValue(effective),
    hashRuleFiles(root, config.rule_files, main.name),
  ]);
  const sources: string[] = [];
  if (path) sources.push(path);
  if (applied) sources.push(overridePath);
  const provenance = {
    config_sources: sources,
    local_override_available: available,
    local_override_applied: applied,
    local_override_disabled: available && !applied,
    local_override_path: available ? overridePath : null,
  };
  return { path, values: config, effective, hash, ruleHashes, provenance, warnings, describe };
}

/** A list is replaced whole, so the override supplies all that is inside a list that it has. */
function isOverridden(override: JsoncDocument, path: KeyPath): boolean {
  const firstIndex = path.findIndex((key) => typeof key === "number");
  return valueAt(override.value, firstIndex < 0 ? path : path.slice(0, firstIndex)) !== undefined;
}

function findConfig(root: string, requested: string | undefined, warnings: string[]): string | null {
  const own = `${root}/${CONFIG_FILE}`;
  const python = `${root}/${PYTHON_CONFIG_FILE}`;
  if (requested === undefined) return [own, python].find(exists) ?? null;
  const path = resolve(root, requested);
  // Scripts written for review-fix-loop run `init`, and then name the file that its `init` wrote.
  if (path !== python || exists(python) || !exists(own)) return path;
  warnings.push(`${PYTHON_CONFIG_FILE} does not exist, so ${CONFIG_FILE} is used`);
  return own;
}

function readConfigFile(root: string, path: string): JsoncDocument {
  const hint = "Check the path and the file, or write a new config with: rereview init";
  return new JsoncDocument(
    pathInside(root, path) ?? path,
    readText(path, { what: "config", hint, maxBytes: LIMITS.configBytes }),
  );
}

/** Objects merge key by key; anything else replaces. */
function merge(base: JsonObject, override: JsonObject): JsonObject {
  // With no prototype, "__proto__" is a key like any other.
  const merged: JsonObject = Object.create(null);
  for (const [key, value] of Object.entries(base)) merged[key] = value;
  for (const [key, value] of Object.entries(override)) {
    const current = merged[key];
    merged[key] = isJsonObject(current) && isJsonObject(value) ? merge(current, value) : value;
  }
  return merged;
}

export function readRuleFile(root: string, name: string, listedIn = "the config"): string {
  const hint = `Create it, or take it out of "rule_files" in ${listedIn} or out of --rule-file`;
  const text = readText(`${root}/${name}`, { what: "rule file", hint, maxBytes: LIMITS.ruleFileBytes });
  return text.replace(/\r\n?/g, "\n");
}

async function hashRuleFiles(
  root: string,
  names: readonly string[],
  listedIn: string,
): Promise<Record<string, string>> {
  const hashes = names.map(async (name) => [name, await digestText(readRuleFile(root, name, listedIn))]);
  return Object.fromEntries(await Promise.all(hashes));
}

/** A warning for each glob that matches none of `files`. */
export function unmatchedGlobs(loaded: LoadedConfig, files: readonly string[]): string[] {
  if (!loaded.path) return [];
  const matchesAFile = (glob: string) => files.some(matchAny([glob]));
  const warnings: string[] = [];
  for (const { path, glob } of globsOf(loaded.values)) {
    // A policy's globs name what should not exist.
    if (path.includes("policy")) continue;
    const isWrittenByUser = valueAt(loaded.effective, path) === glob;
    if (!isWrittenByUser || matchesAFile(glob)) continue;
    const better = [`${normalisePath(glob)}/**`, `**/${normalisePath(glob)}`].find(matchesAFile);
    const hint = better ? `Did you mean "${better}"?` : "Fix it, or remove it";
    warnings.push(`${loaded.describe({ path, problem: `"${glob}" matches no file`, hint })}. ${hint}`);
  }
  return warnings;
}
