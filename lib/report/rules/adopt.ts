// Works out the edits that adopt or retire a rule, in the config and in the agents' instruction files. It writes none.

import genericConfig from "../../../adapters/generic/gates.jsonc" with { type: "text" };
import { AGENT_INSTRUCTION_FILES } from "../../agent/built_in.ts";
import { JsoncDocument } from "../../config/jsonc.ts";
import { appendTo, cutOut } from "../../config/jsonc_edit.ts";
import { CONFIG_FILE, type LoadedConfig } from "../../config/load.ts";
import type { Rule } from "../../config/schema.ts";
import { validateConfig } from "../../config/validate.ts";
import { exists, pathInside, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { readText } from "../../store/files.ts";
import type { Proposal } from "../../store/formats/proposals.ts";

interface FileToEdit {
  /** The path is absolute, with links resolved. */
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
}

export interface FileEdit extends FileToEdit {
  after: string;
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

function markerOf(id: string): string {
  return `<!-- rereview ${id} -->`;
}

/** One of them is often a link to another, and is then listed once. */
function instructionFiles(root: string): FileToEdit[] {
  const paths = AGENT_INSTRUCTION_FILES.map((name) => `${root}/${name}`).filter(exists);
  const files = paths.map((path) => readForEdit(root, path));
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

export function ruleFrom({ id, remedy, pattern, paths, category }: Proposal, kind: Rule["kind"]): Rule {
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

/** The edits that adopt `rule`. `newFile` is the instruction file to make, if there is none. */
export function adoptionEdits(
  rule: Rule,
  { root, config, newFile }: { root: string; config: LoadedConfig; newFile: string },
): FileEdit[] {
  const file = readForEdit(root, config.path ?? `${root}/${CONFIG_FILE}`);
  const text = file.before ?? genericConfig;
  const after = new JsoncDocument(file.path, text).value.rules
    ? appendTo(text, ["rules"], { value: rule })
    : appendTo(text, [], { key: "rules", value: [rule] });
  const checked = validateConfig(new JsoncDocument(file.path, after).value);
  if ("error" in checked) {
    throw new Failure(
      "usage",
      `${rule.id} would not be a valid rule: it ${checked.error.problem}`,
      "rereview rules suggest",
    );
  }
  const configEdit = { ...file, after };
  if (rule.kind !== "instruction" && rule.kind !== "test") return [configEdit];
  return [...instructionEdits(rule, { root, newFile }), configEdit];
}

function instructionEdits(rule: Rule, { root, newFile }: { root: string; newFile: string }): FileEdit[] {
  // In these files `@path` pulls in a file, and `<` can open a comment.
  const escaped = rule.text.replace(/(?<=^|\s)@/g, "\\@").replaceAll("<", "\\<");
  const marker = markerOf(rule.id);
  const needsLine = ({ before = "" }: FileToEdit) => {
    const importsAgentsFile = /^@(\.\/)?AGENTS\.md\s*$/m.test(before) && exists(`${root}/AGENTS.md`);
    return !importsAgentsFile && !before.includes(marker);
  };
  const present = instructionFiles(root);
  const targets = present.length > 0 ? present.filter(needsLine) : [readForEdit(root, `${root}/${newFile}`)];
  return targets.map((file) => ({ ...file, after: appendRuleLine(file.before ?? "", `- ${escaped} ${marker}`) }));
}

/** A blank line sets the rule off from the user's text, but not from an earlier rule. */
function appendRuleLine(text: string, line: string): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  if (text === "") return line + lineEnd;
  const endsInRuleOrBlankLine = /(-->|\n)\r?\n$/.test(text);
  let gap = "";
  if (!text.endsWith("\n")) gap += lineEnd;
  if (!endsInRuleOrBlankLine) gap += lineEnd;
  return text + gap + line + lineEnd;
}

export function retirementEdits(id: string, { root, config }: { root: string; config: LoadedConfig }): FileEdit[] {
  const { path, before } = readForEdit(root, config.path ?? `${root}/${CONFIG_FILE}`);
  const { rules = [] } = new JsoncDocument(path, before ?? "{}").value as { rules?: Rule[] };
  const index = rules.findIndex((rule) => rule.id === id);
  if (before === undefined || index < 0) {
    throw new Failure("usage", `${id} comes from the local override, and not from ${path}`, "Remove it there by hand");
  }
  const edits: FileEdit[] = [];
  for (const file of instructionFiles(root)) {
    if (file.before?.includes(markerOf(id))) edits.push({ ...file, after: removeRuleLine(file.before, markerOf(id)) });
  }
  edits.push({ path, before, after: cutOut(before, rules.length > 1 ? ["rules", index] : ["rules"]) });
  return edits;
}

function removeRuleLine(text: string, marker: string): string {
  const kept = text.split(/(?<=\n)/).filter((line) => !line.includes(marker)).join("");
  // At the end of the file, the blank line that `appendRuleLine` added goes too.
  return text.trimEnd().endsWith(marker) ? kept.replace(/(\r?\n)\r?\n$/, "$1") : kept;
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
