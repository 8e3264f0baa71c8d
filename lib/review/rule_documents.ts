// Reads the written rules that reviewers judge by. Like the config, they are the user's policy and no part of the
// subject: they are read once, from the worktree, and a reading names their hash.

import { dirname, resolve } from "pathe";
import { type LoadedConfig, readRuleFile } from "../config/load.ts";
import { inspectPath, isFolder, namesIn, pathInside, realPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { readText } from "../store/files.ts";

/** These files and folders are looked for at the root, and in every folder on the way to a changed file. */
const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md"];
const RULE_FOLDERS = [".claude/rules", ".cursor/rules"];
const RULE_FILE_NAME = /\.mdc?$/i;
const COPILOT_INSTRUCTIONS = ".github/copilot-instructions.md";

/** Wherever a new file would become a rule. */
export const RULE_GLOBS = [`**/{${RULE_FOLDERS.join(",")}}/**`, COPILOT_INSTRUCTIONS];

export interface RuleDocument {
  name: string;
  text: string;
}

export interface Standards {
  documents: RuleDocument[];
  /** Every root-relative name at which an instruction file would be read, whether or not there is one. */
  instructionPaths: string[];
  warnings: string[];
}

/** The config's rule files, the instruction files on the way to `paths`, and the adopted rules. */
export function readStandards(root: string, { values }: LoadedConfig, paths: readonly string[]): Standards {
  const documents = values.rule_files.map((name) => ({ name, text: readRuleFile(root, name) }));
  const warnings: string[] = [];
  const folders = foldersOnTheWay(paths);
  const absent = absentNames(root, folders);
  // A set also visits what is added to it, so the files that an instruction file imports are read in their turn.
  const instructionPaths = new Set([
    ...folders.flatMap((folder) => INSTRUCTION_FILES.map((name) => folder + name)),
    COPILOT_INSTRUCTIONS,
    ...ruleFilesIn(root, folders.flatMap(ruleFoldersIn).filter((folder) => !absent.has(folder)), warnings),
    // A rule that the change deletes is in no folder any more, but to delete it is to edit the rules.
    ...paths.filter((path) => isInRuleFolder(path) && RULE_FILE_NAME.test(path)),
  ]);
  for (const name of instructionPaths) {
    if (absent.has(name)) continue;
    const real = realPath(`${root}/${name}`);
    if (!real || !inspectPath(real)?.isFile) continue;
    if (!pathInside(root, real)) {
      warnings.push(`${name} links to a file outside the repository, so no reviewer is given it`);
      continue;
    }
    const document = readDocument(real, { name, what: "instruction file" });
    documents.push(document);
    for (const imported of importsOf(root, document)) instructionPaths.add(imported);
  }
  const adopted = values.rules.map(({ id, text, paths }) =>
    `- ${id}${paths ? ` (in ${paths.join(", ")})` : ""}: ${text}`
  );
  if (adopted.length > 0) documents.push({ name: "adopted rules", text: adopted.join("\n") });

  const isFirstWithItsText = ({ text }: RuleDocument, position: number) =>
    documents.findIndex((other) => other.text === text) === position;
  return { documents: documents.filter(isFirstWithItsText), instructionPaths: [...instructionPaths], warnings };
}

/** Sorted. Each ends in a slash, but for the root, which is empty. */
function foldersOnTheWay(paths: readonly string[]): string[] {
  const folders = new Set([""]);
  for (const path of paths) {
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      folders.add(path.slice(0, slash + 1));
    }
  }
  return [...folders].sort();
}

function ruleFoldersIn(folder: string): string[] {
  return RULE_FOLDERS.map((name) => folder + name);
}

function isInRuleFolder(path: string): boolean {
  return RULE_FOLDERS.some((folder) => `/${path}`.includes(`/${folder}/`));
}

/** The instruction files and rule folders that are surely not in `folders`. One listing is quicker than a look at each. */
function absentNames(root: string, folders: readonly string[]): Set<string> {
  const absent = new Set<string>();
  for (const folder of folders) {
    let listed: Set<string>;
    try {
      listed = new Set([...Deno.readDirSync(`${root}/${folder}`)].map(({ name }) => name.toLowerCase()));
    } catch {
      // A folder that cannot be listed may still let its files be opened.
      continue;
    }
    for (const name of [...INSTRUCTION_FILES, ...RULE_FOLDERS]) {
      if (!listed.has(name.replace(/\/.*/, "").toLowerCase())) absent.add(folder + name);
    }
  }
  return absent;
}

/** At any depth. A folder that several links lead to is read once. */
function ruleFilesIn(root: string, folders: readonly string[], warnings: string[], seen = new Set<string>()): string[] {
  return folders.flatMap((folder) => {
    const real = realPath(`${root}/${folder}`);
    if (!real || !isFolder(real) || seen.has(real)) return [];
    seen.add(real);
    if (!pathInside(root, real)) {
      warnings.push(`${folder} links to a folder outside the repository, so no reviewer is given its rules`);
      return [];
    }
    const entries = namesIn(real).map((name) => `${folder}/${name}`);
    return [...entries.filter((path) => RULE_FILE_NAME.test(path)), ...ruleFilesIn(root, entries, warnings, seen)];
  });
}

/** Claude Code reads `@docs/style.md` in an instruction file as that file's text. */
function importsOf(root: string, { name, text }: RuleDocument): string[] {
  const prose = text.replace(/```[^]*?```|`[^`\n]*`/g, "");
  return [...prose.matchAll(/(?:^|\s)@([^\s~/]\S*\.(?:md|txt))\b/gi)]
    .flatMap(([, target = ""]) => pathInside(root, resolve(root, dirname(name), target)) || []);
}

export function readDocument(path: string, { name, what }: { name: string; what: string }): RuleDocument {
  const hint = what === "spec"
    ? "Name another with --spec, or run: rereview review --no-spec"
    : "Fix the file, or its path in the config";
  return { name, text: readText(path, { what, hint, maxBytes: LIMITS.ruleFileBytes }).replace(/\r\n?/g, "\n") };
}
