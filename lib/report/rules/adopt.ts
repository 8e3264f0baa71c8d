// Works out the edits that adopt or retire a rule, in the config and in the agents' instruction files. It writes none.

import genericConfig from "../../../adapters/generic/gates.jsonc" with { type: "text" };
import { AGENT_INSTRUCTION_FILES } from "../../agent/built_in.ts";
import { JsoncDocument } from "../../config/jsonc.ts";
import { cutOut } from "../../config/jsonc_edit.ts";
import { CONFIG_FILE, type LoadedConfig, LOCAL_OVERRIDE_FILE } from "../../config/load.ts";
import { withRule } from "../../config/rule_edit.ts";
import type { Rule } from "../../config/schema.ts";
import { validateConfig } from "../../config/validate.ts";
import { exists, pathInside, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { readText } from "../../store/files.ts";
import type { Proposal } from "../../store/formats/proposals.ts";
import {
  importsSharedFile,
  instructionFilesInUse,
  markerOf,
  withoutRuleLine,
  withRuleLine,
} from "./instruction_files.ts";

interface FileToEdit {
  /** The path is absolute, with links resolved. */
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
}

export interface FileEdit extends FileToEdit {
  after: string;
  /** For a new config: the built-in one, which was in force until now and which the file starts from. */
  builtIn?: string;
}

function readForEdit(root: string, named: string): FileToEdit {
  const path = exists(named) ? realPath(named) : named;
  if (!path || pathInside(root, path) === undefined) {
    throw new Failure(
      "usage",
      `${named} is a link that leads out of the repository, so it is not edited`,
      "Make it a file of the repository's own",
    );
  }
  if (!exists(path)) return { path, before: undefined };
  return {
    path,
    before: readText(path, { what: "file", hint: "Check its permissions", maxBytes: LIMITS.configBytes }),
  };
}

/** One of them is often a link to another, and is then listed once. */
function distinctFiles<File extends FileToEdit>(files: readonly File[]): File[] {
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

export function ruleFrom(
  { id, remedy, pattern, paths, category }: Pick<Proposal, "id" | "remedy" | "pattern" | "paths" | "category">,
  kind: Rule["kind"],
): Rule {
  if (kind === "pattern" && !pattern) throw new Failure("usage", `${id} has no pattern`, `rereview rules adopt ${id}`);
  const text = kind === "test" ? `A change that touches this needs a test for it: ${remedy}` : remedy;
  return {
    id,
    kind,
    text,
    pattern: kind === "pattern" ? pattern : undefined,
    paths: paths?.length ? paths : undefined,
    category,
    adopted_at: new Date().toISOString(),
  };
}

/** The edits that adopt `rule`. `agents` are known to work in the repository, whatever its files show. */
export function adoptionEdits(
  rule: Rule,
  { root, config, agents }: { root: string; config: LoadedConfig; agents: readonly unknown[] },
): FileEdit[] {
  refuseIfOverridden(config);
  const file = readForEdit(root, config.path ?? `${root}/${CONFIG_FILE}`);
  const after = withRule(file.path, file.before ?? genericConfig, rule);
  const checked = validateConfig(new JsoncDocument(file.path, after).value);
  if ("error" in checked) {
    throw new Failure("usage", `${rule.id} would not be a valid rule: it ${checked.error.problem}`, checked.error.hint);
  }
  const configEdit = { ...file, after, builtIn: file.before === undefined ? genericConfig : undefined };
  if (rule.kind !== "instruction" && rule.kind !== "test") return [configEdit];
  return [...instructionEdits(rule, root, agents), configEdit];
}

/** An override's list takes the place of the config's whole, so a rule that is added there would do nothing. */
function refuseIfOverridden({ provenance: { local_override_path: path } }: LoadedConfig): void {
  if (!path) return;
  const text = readText(path, { what: "config", hint: "Check its permissions", maxBytes: LIMITS.configBytes });
  if (new JsoncDocument(path, text).value.rules === undefined) return;
  const problem = `The rule would not be in force, because "rules" in ${LOCAL_OVERRIDE_FILE} replaces the config's`;
  throw new Failure("usage", problem, 'Take "rules" out of that file, and run this again');
}

function instructionEdits(rule: Rule, root: string, agents: readonly unknown[]): FileEdit[] {
  const names = instructionFilesInUse(root, agents);
  const files = names.flatMap((name) => {
    const file = readForEdit(root, `${root}/${name}`);
    const text = file.before ?? "";
    if (importsSharedFile(name, text, names) || text.includes(markerOf(rule.id))) return [];
    return [{ ...file, after: withRuleLine(text, rule) }];
  });
  return distinctFiles(files);
}

export function retirementEdits(id: string, { root, config }: { root: string; config: LoadedConfig }): FileEdit[] {
  const { path, before } = readForEdit(root, config.path ?? `${root}/${CONFIG_FILE}`);
  const { rules = [] } = new JsoncDocument(path, before ?? "{}").value as { rules?: Rule[] };
  const index = rules.findIndex((rule) => rule.id === id);
  if (before === undefined || index < 0) {
    throw new Failure("usage", `${id} comes from the local override, and not from ${path}`, "Remove it there by hand");
  }
  const edits: FileEdit[] = [];
  const present = AGENT_INSTRUCTION_FILES.map((name) => `${root}/${name}`).filter(exists);
  for (const file of distinctFiles(present.map((path) => readForEdit(root, path)))) {
    if (file.before?.includes(markerOf(id))) edits.push({ ...file, after: withoutRuleLine(file.before, id) });
  }
  edits.push({ path, before, after: cutOut(before, rules.length > 1 ? ["rules", index] : ["rules"]) });
  return edits;
}

/** The lines that differ, as in a diff. Each edit touches one place, so it is enough to trim both ends. */
export function describeEdit({ before = "", after }: FileEdit): string[] {
  const linesOf = (text: string) => text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const removed = linesOf(before);
  const added = linesOf(after);
  while (removed.length > 0 && removed[0] === added[0]) {
    removed.shift();
    added.shift();
  }
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
    removed.pop();
    added.pop();
  }
  return [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
}
