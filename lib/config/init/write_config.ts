// Writes a repository's first config, from a named adapter or from what is detected.

import { resolve } from "pathe";
import { exists, isFile, isFolder } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import type { Repository } from "../../git/repository.ts";
import { listFiles } from "../../git/scan.ts";
import { LIMITS } from "../../limits.ts";
import { readText, replaceUsersFile } from "../../store/files.ts";
import { chooseFrom } from "../../wording.ts";
import { JsoncDocument } from "../jsonc.ts";
import { CONFIG_FILE, PYTHON_CONFIG_FILE } from "../load.ts";
import { withRule } from "../rule_edit.ts";
import type { Rule } from "../schema.ts";
import { validateConfig } from "../validate.ts";
import { adapterFileIn, listAdapters, type StackName, WHOLE_ADAPTERS } from "./adapters.ts";
import { detectConfig, type Detection, stackConfig } from "./compose.ts";
import { Project } from "./project.ts";

export interface InitRequest {
  cwd: string;
  adapter?: string;
  output?: string;
  force: boolean;
}

export interface WrittenConfig {
  adapter: string;
  source: string;
  output: string;
  text: string;
  /** Undefined for a named adapter. */
  detection?: Detection;
}

export async function writeConfig(repository: Repository, request: InitRequest): Promise<WrittenConfig> {
  const { root } = repository;
  const output = resolve(root, request.output ?? CONFIG_FILE);
  const inTheWay = [output];
  // A new rereview.jsonc would silently take the place of review-fix-loop's config.
  if (!request.output) inTheWay.push(`${root}/${PYTHON_CONFIG_FILE}`);
  const existing = inTheWay.find(exists);
  if (isFolder(output)) throw new Failure("usage", `${output} is a folder`, "Give --output the name of a file");
  if (existing && !request.force) {
    throw new Failure("usage", `${existing} already exists`, "Keep it, or replace it with: rereview init --force");
  }

  const chosen = request.adapter === undefined
    ? await detect(repository)
    : fromAdapter(request.adapter, { cwd: request.cwd, root });
  const needsStrictJson = output.endsWith(".json") && !chosen.source.endsWith(".json");
  const fresh = needsStrictJson
    ? `${JSON.stringify(new JsoncDocument(chosen.source, chosen.text).value, null, 2)}\n`
    : chosen.text;
  const text = adoptedRules(output).reduce((text, rule) => withRule(output, text, rule), fresh);
  replaceUsersFile(output, text);
  return { ...chosen, text, output };
}

/** Detection cannot find these again, so they outlive `--force`. A broken config has none, since `--force` mends it. */
function adoptedRules(path: string): Rule[] {
  if (!isFile(path)) return [];
  try {
    const text = readText(path, { what: "config", hint: "Check its permissions", maxBytes: LIMITS.configBytes });
    const { rules = [] } = new JsoncDocument(path, text).value;
    return "error" in validateConfig({ version: 1, gates: [], rules }) ? [] : rules as Rule[];
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}

type Chosen = Omit<WrittenConfig, "output">;

async function detect(repository: Repository): Promise<Chosen> {
  const files = await listFiles(repository);
  const { text, stacks, detection } = detectConfig(new Project(repository.root, files, repository.programEnv));
  return { adapter: stacks.join("+") || "generic", source: "detected", text, detection };
}

/** The adapter's file, if `path` is one or is a folder that holds one. */
function adapterAt(path: string): string | undefined {
  if (isFolder(path)) return adapterFileIn(path);
  return exists(path) ? path : undefined;
}

/** `adapter` is a path or else a name. */
function fromAdapter(adapter: string, { cwd, root }: { cwd: string; root: string }): Chosen {
  const listed = listAdapters(root);
  const asPath = adapterAt(resolve(cwd, adapter)) ?? adapterAt(resolve(root, adapter));
  const named = listed.find(({ name }) => name === adapter);
  const source = asPath ?? named?.path;
  if (!source) {
    throw new Failure(
      "usage",
      `Unknown adapter "${adapter}"`,
      chooseFrom(adapter, listed.map(({ name }) => name)),
    );
  }
  const text = asPath || named?.source === "filesystem"
    ? readText(source, { what: "adapter", hint: "Run: rereview list-adapters", maxBytes: LIMITS.configBytes })
    : WHOLE_ADAPTERS[adapter as keyof typeof WHOLE_ADAPTERS] ?? stackConfig(adapter as StackName);
  return { adapter, source, text };
}
