import genericConfig from "../../../adapters/generic/gates.jsonc" with { type: "text" };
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

const INSTRUCTION_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

export interface FileEdit {
  /** Absolute, with links resolved. */
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
}

function open(root: string, named: string): Omit<FileEdit, "after"> {
  const path = exists(named) ? realPath(named) : named;
  if (!path || pathInside(root, path) === undefined) {
    throw new Failure(
      "usage",
      `${named} is a link that leads out of the repository, so it is not edited`,
      "Make it a file of the repository's own",
    );
  }
  return {
    path,
    before: exists(path)
      ? readText(path, { what: "file", hint: "Check its permissions", maxBytes: LIMITS.configBytes })
      : undefined,
  };
}

function markerOf(id: string): string {
  return `<!-- rereview ${id} -->`;
}

function instructionFiles(root: string): Omit<FileEdit, "after">[] {
  const files = INSTRUCTION_FILES.filter((name) => exists(`${root}/${name}`)).map((name) =>
    open(root, `${root}/${name}`)
  );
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
  const file = open(root, config.path ?? `${root}/${CONFIG_FILE}`);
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
  if (rule.kind !== "instruction" && rule.kind !== "test") return [{ ...file, after }];

  // In these files `@path` pulls in a file, and `<` can open a comment.
  const line = `- ${rule.text.replace(/(?<=^|\s)@/g, "\\@").replaceAll("<", "\\<")} ${markerOf(rule.id)}`;
  const present = instructionFiles(root);
  const importsAgents = ({ before = "" }: Omit<FileEdit, "after">) =>
    /^@(\.\/)?AGENTS\.md\s*$/m.test(before) && exists(`${root}/AGENTS.md`);
  const targets = present.length > 0
    ? present.filter((file) => !importsAgents(file) && !file.before?.includes(markerOf(rule.id)))
    : [open(root, `${root}/${newFile}`)];
  return [
    ...targets.map(({ path, before }) => {
      const [old, lineEnd] = [before ?? "", before?.includes("\r\n") ? "\r\n" : "\n"];
      const gap = old === "" ? "" : (old.endsWith("\n") ? "" : lineEnd) + (/(-->|\n)\r?\n$/.test(old) ? "" : lineEnd);
      return { path, before, after: old + gap + line + lineEnd };
    }),
    { ...file, after },
  ];
}

export function retirementEdits(id: string, { root, config }: { root: string; config: LoadedConfig }): FileEdit[] {
  const file = open(root, config.path!);
  const rules = new JsoncDocument(file.path, file.before!).value.rules as Rule[] | undefined;
  const position = rules?.findIndex((rule) => rule.id === id) ?? -1;
  if (position < 0) {
    throw new Failure(
      "usage",
      `${id} comes from the local override, and not from ${file.path}`,
      "Remove it there by hand",
    );
  }
  const lines = instructionFiles(root).filter(({ before }) => before!.includes(markerOf(id))).map((other) => {
    const kept = other.before!.split(/(?<=\n)/).filter((line) => !line.includes(markerOf(id))).join("");
    return {
      ...other,
      after: other.before!.trimEnd().endsWith(markerOf(id)) ? kept.replace(/(\r?\n)\r?\n$/, "$1") : kept,
    };
  });
  return [...lines, { ...file, after: cutOut(file.before!, rules!.length > 1 ? ["rules", position] : ["rules"]) }];
}

/** The lines that differ. Each edit touches one place. */
export function describeEdit({ before = "", after }: FileEdit): string[] {
  const [old, fresh] = [before, after].map((text) => text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []) as [
    string[],
    string[],
  ];
  while (old.length > 0 && old[0] === fresh[0]) [old, fresh].forEach((lines) => lines.shift());
  while (old.length > 0 && old.at(-1) === fresh.at(-1)) [old, fresh].forEach((lines) => lines.pop());
  return [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
}
