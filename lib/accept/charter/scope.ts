// A charter's scope: reads the paths that may and may not change out of its text, and tests a path against them.

import { Failure } from "../../failure.ts";
import type { CharterScope } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import type { CharterContext } from "./context.ts";
import { plainText, withoutBullet } from "./informal_markdown.ts";
import { linesOf, type Section, sectionsUnder } from "./sections.ts";

/** The deepest folder that holds the path decides, and an exclusion wins a tie. */
export function inScope({ include, exclude }: CharterScope, path: string): boolean {
  // With nothing included by name, the root is.
  const included = include.length === 0 ? 0 : longestHolder(include, path);
  return included > longestHolder(exclude, path);
}

/** The length of the longest of `folders` that is the path or holds it, or -1. */
function longestHolder(folders: readonly string[], path: string): number {
  let longest = -1;
  for (const folder of folders) {
    if (path === folder || path.startsWith(`${folder}/`)) longest = Math.max(longest, folder.length);
  }
  return longest;
}

export function describeScope({ include, exclude }: CharterScope): string {
  const included = someOf(include, 20) || "the whole repository";
  return exclude.length > 0 ? `${included}, except ${someOf(exclude, 20)}` : included;
}

const SCOPE_TITLE = /^(?!.*criteri).*\bscope\b/;
const ENDS_SCOPE = /criteri|^(notes?|goals?|independence)$/;
const NEGATION =
  /\b(not|never|no|don't|out|outside|except|exclu\w+|without|untouched|unchanged|forbidden|off[ -]limits|read-only|leave|avoid)\b/i;
/** What comes before the paths that are forbidden. */
const FORBIDS =
  /^(out[ -]of[ -]scope|outside|out|not in scope|not|exclu\w+|except|(do not|don't|never) (touch|change|edit|modify)|no changes (to|in))\b:? ?/i;
/** What comes before the paths that are allowed. */
const ALLOWS = /^(in[ -]scope|in|includ\w+|paths?|files?|folders?):? ?(?=$|(?<=[: ]))/i;

/** What comes between allowed paths and their exceptions. */
const EXCEPT = /\(?\b(?:but not|except(?: for)?|excluding)\b/i;
/** Words in brackets, or after a dash. */
const REMARK = /\([^()]*\)| [—–-] .*/g;

/** One line of the scope, without its bullet. */
interface ScopeLine {
  text: string;
  /** It stands under a title or label such as "Out of scope". */
  underNegation: boolean;
}

/** Takes the paths out of a charter's scope. Prose is left to the owner and the evaluator. */
export function readScope(sections: readonly Section[], context: CharterContext, warnings: string[]): CharterScope {
  const include: string[] = [];
  const exclude: string[] = [];
  let hasProse = false;
  for (const section of sectionsUnder(sections, SCOPE_TITLE, ENDS_SCOPE)) {
    for (const { text, underNegation } of scopeLines(section, context)) {
      const [beforeExceptions = "", exceptions = ""] = text.split(EXCEPT);
      const statement = withoutRemarks(beforeExceptions, context);
      if (underNegation || FORBIDS.test(statement)) {
        const listed = statement.replace(FORBIDS, "").replace(/: .*/, "");
        const paths = pathsIn(listed, context);
        if (paths.length === 0) continue;
        // Excluding a file keeps it from the reviewers, so a mere mention of one does not do that.
        if (isListOfPaths(listed, context)) exclude.push(...paths);
        else warnings.push(`"${text.slice(0, 100)}" is more than a list of paths, so it excludes none`);
        continue;
      }
      const paths = pathsIn(statement.replace(ALLOWS, ""), context);
      const wordsBesidePaths = statement.replace(/\S*[/.]\S*/g, "");
      if (paths.length > 0 && NEGATION.test(wordsBesidePaths)) {
        throw new Failure(
          "usage",
          `${context.name} has "${text.slice(0, 100)}" in its scope, which could allow those paths or forbid them`,
          'List what may not change under "Out of scope"',
        );
      }
      if (paths.length === 0) hasProse = true;
      include.push(...paths);
      exclude.push(...pathsIn(exceptions.replace(/\)$/, ""), context));
    }
  }
  const missing = [...include, ...exclude].filter((path) => path && !context.isThere(path));
  if (missing.length > 0) warnings.push(`The scope names what does not exist yet: ${someOf(missing)}`);
  if (hasProse && include.length === 0) {
    warnings.push("The charter's scope names no path, so it is the whole repository");
  }
  // The empty path is the root, and including it includes everything.
  return { include: include.includes("") ? [] : [...new Set(include)], exclude: [...new Set(exclude.filter(Boolean))] };
}

/** A label such as "Do not change:" is no line of its own, but gives its meaning to the lines under it. */
function* scopeLines(section: Section, context: CharterContext): Generator<ScopeLine> {
  let label = { forbids: false, indent: Infinity, isItem: false };
  for (const line of linesOf(section, ["item", "text", "code"])) {
    if (!/[\p{L}\d.]/u.test(line)) continue;
    const text = withoutBullet(line);
    const indent = line.search(/\S/);
    // A label that is a list item holds only for what is nested under it.
    if (label.isItem && indent <= label.indent) label.forbids = false;
    if (text.endsWith(":") && pathsIn(text, context).length === 0) {
      label = { forbids: NEGATION.test(text), indent, isItem: text !== plainText(line) };
    } else {
      yield { text, underNegation: NEGATION.test(section.title) || label.forbids };
    }
  }
}

/** A remark that forbids a path is kept, so that the line is refused as unclear instead of being misread. */
function withoutRemarks(text: string, context: CharterContext): string {
  return text.replace(REMARK, (remark) => NEGATION.test(remark) && pathsIn(remark, context).length > 0 ? remark : "");
}

function isListOfPaths(text: string, context: CharterContext): boolean {
  return partsOf(text, context).every((part) => !/\s/.test(part) || context.isThere(part));
}

/** Splits a list at its commas and conjunctions, unless the whole text is a path that exists. */
function partsOf(text: string, { isThere }: CharterContext): string[] {
  const plain = text.replace(/[`"]/g, "").replaceAll("\\", "/").trim();
  return (isThere(plain) ? [plain] : plain.split(/[;,]| (?:and|or) /)).map((part) => part.trim()).filter(Boolean);
}

/** Where a text has words in backticks, only those can be paths. */
function pathsIn(text: string, context: CharterContext): string[] {
  const quoted = [...text.matchAll(/`([^`]+)`/g)].map(([, inside = ""]) => inside);
  const parts = (quoted.length > 0 ? quoted : [text]).flatMap((some) => partsOf(some, context));
  return parts.flatMap((part) => pathWords(part, context)).map((path) => plainPath(path, context.name));
}

function pathWords(part: string, { isThere }: CharterContext): string[] {
  if (isThere(part)) return [part];
  const words = part.split(" ").map((word) => word.replace(/^\(|(?<=[\w/])[.:)]{1,3}$/g, ""));
  if (words.length === 1) return words.filter((word) => word && (isThere(word) || /\/|\*|\w\.\w/.test(word)));
  // In a sentence, only a word with a slash or a dot that leads somewhere is taken for a path.
  return words.filter((word) => /[/.]/.test(word) && word.length > 1 && (isThere(word) || /\/(\*\*)?$/.test(word)));
}

/** The repository's root is the empty path. */
function plainPath(path: string, name: string): string {
  const plain = path.replace(/(^|\/)\*\*(\/\*)?$/, "$1").replace(/^(\.\/)+|^\.$|\/+$/g, "");
  if (/^([/~:]|[a-z]:\/)|(^|\/)\.\.(\/|$)|[*?]/i.test(plain)) {
    throw new Failure(
      "usage",
      `${name} has ${path} in its scope, which is no plain path from the repository's root`,
      "Name a folder or a file, such as src/parser",
    );
  }
  return plain;
}
