// Which instruction files a repository's agents read, and the section in each that holds the adopted rules.

import { AGENT_INSTRUCTION_FILES, ALL_AGENTS, definitionOf } from "../../agent/built_in.ts";
import type { Rule } from "../../config/schema.ts";
import { exists } from "../../disk.ts";

const HEADING = "## Rules from rereview";
const SHARED_FILE = "AGENTS.md";
/** What shows that a repository uses Cursor or Copilot. Both read AGENTS.md. */
const SIGNS_OF_OTHER_AGENTS = [".cursor", ".cursorrules", ".github/copilot-instructions.md"];

/** The files that exist, and those of the agents that have a folder in the repository or are among `agents`. */
export function instructionFilesInUse(root: string, agents: readonly unknown[]): string[] {
  const has = (path: string) => exists(`${root}/${path}`);
  const names = new Set(AGENT_INSTRUCTION_FILES.filter(has));
  const named = new Set(agents.map(definitionOf));
  for (const agent of ALL_AGENTS) {
    // A folder that several agents read does not say which of them is used.
    const others = ALL_AGENTS.filter((other) => other !== agent).flatMap((other) => other.repositoryFolders);
    const hasOwnFolder = agent.repositoryFolders.some((folder) => !others.includes(folder) && has(folder));
    if (hasOwnFolder || named.has(agent)) names.add(agent.instructionFile);
  }
  if (names.size === 0 || SIGNS_OF_OTHER_AGENTS.some(has)) names.add(SHARED_FILE);
  return [...names];
}

/** Whether the file `name` gets its rules from AGENTS.md already. */
export function importsSharedFile(name: string, text: string, namesInUse: readonly string[]): boolean {
  return name !== SHARED_FILE && namesInUse.includes(SHARED_FILE) && /^@(\.\/)?AGENTS\.md\s*$/m.test(text);
}

export function markerOf(id: string): string {
  return `<!-- rereview ${id} -->`;
}

function isHeading(line: string): boolean {
  return /^#+\s+rules from rereview\s*$/i.test(line);
}

function isBlank(line: string | undefined): boolean {
  return line?.trim() === "";
}

/** Each keeps its line end. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Where the section that starts at `heading` ends, without the blank lines before the next heading. */
function endOfSection(lines: readonly string[], heading: number): number {
  const next = lines.findIndex((line, at) => at > heading && /^#+\s/.test(line));
  let end = next < 0 ? lines.length : next;
  while (isBlank(lines[end - 1])) end--;
  return end;
}

/** Puts the rule at the end of the rules' own section, wherever the user has moved that. */
export function withRuleLine(text: string, { id, text: says, paths }: Rule): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  // In these files `@path` pulls in a file, and `<` can open a comment.
  const escape = (words: string) => words.replace(/(?<=^|\s)@/g, "\\@").replaceAll("<", "\\<");
  const where = paths ? ` (in ${paths.map((glob) => `\`${glob.replace(/[`<\p{Cc}]/gu, "?")}\``).join(", ")})` : "";
  const ruleLine = `- ${escape(says)}${where} ${markerOf(id)}${lineEnd}`;
  const lines = linesOf(text === "" || text.endsWith("\n") ? text : text + lineEnd);
  if (!lines.some(isHeading)) {
    if (lines.length > 0 && !isBlank(lines.at(-1))) lines.push(lineEnd);
    lines.push(HEADING + lineEnd);
  }
  const end = endOfSection(lines, lines.findIndex(isHeading));
  const followsItem = lines[end - 1]?.startsWith("- ");
  return lines.toSpliced(end, 0, ...followsItem ? [ruleLine] : [lineEnd, ruleLine]).join("");
}

/** The heading goes with the last line under it. */
export function withoutRuleLine(text: string, id: string): string {
  const marker = markerOf(id);
  const lines = linesOf(text).filter((line) => !line.includes(marker));
  const heading = lines.findIndex(isHeading);
  if (heading >= 0 && endOfSection(lines, heading) === heading + 1) {
    lines.splice(heading, 1);
    while (isBlank(lines[heading])) lines.splice(heading, 1);
  }
  // At the end of the file, the blank line that set the rules off goes too.
  if (text.trimEnd().endsWith(marker) && isBlank(lines.at(-1))) lines.pop();
  return lines.join("");
}
