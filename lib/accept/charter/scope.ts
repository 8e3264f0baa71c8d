import { Failure } from "../../failure.ts";
import type { CharterScope } from "../../store/formats/acceptance.ts";
import { someOf } from "../../wording.ts";
import type { CharterContext } from "./parse_charter.ts";
import { plainText, type Section, sectionsUnder, withoutBullet } from "./sections.ts";

export function inScope({ include, exclude }: CharterScope, path: string): boolean {
  const depthIn = (folders: readonly string[]) =>
    folders.reduce(
      (deepest, folder) =>
        path === folder || path.startsWith(`${folder}/`) ? Math.max(deepest, folder.length) : deepest,
      -1,
    );
  return Math.max(depthIn(include), include.length === 0 ? 0 : -1) > depthIn(exclude);
}

export function describeScope({ include, exclude }: CharterScope): string {
  return (someOf(include, 20) || "the whole repository") +
    (exclude.length > 0 ? `, except ${someOf(exclude, 20)}` : "");
}

const NEGATION =
  /\b(not|never|no|don't|out|outside|except|exclu\w+|without|untouched|unchanged|forbidden|off[ -]limits|read-only|leave|avoid)\b/i;
/** What comes before the paths that are forbidden. */
const FORBIDS =
  /^(out[ -]of[ -]scope|outside|out|not in scope|not|exclu\w+|except|(do not|don't|never) (touch|change|edit|modify)|no changes (to|in))\b:? ?/i;
const ALLOWS = /^(in[ -]scope|in|includ\w+|paths?|files?|folders?):? ?(?=$|(?<=[: ]))/i;

/** Takes the paths out of a charter's scope. Prose is left to the owner and the evaluator. */
export function readScope(sections: readonly Section[], context: CharterContext, warnings: string[]): CharterScope {
  const [include, exclude]: [string[], string[]] = [[], []];
  let isProse = false;
  for (
    const { title, lines, code } of sectionsUnder(
      sections,
      /^(?!.*criteri).*\bscope\b/,
      /criteri|^(notes?|goals?|independence)$/,
    )
  ) {
    // A line such as "Do not change:" rules the lines under it.
    let label = { forbids: false, indent: Infinity, isItem: false };
    for (const line of [...lines, ...code].filter((line) => /[\p{L}\d.]/u.test(line))) {
      const [entry, indent] = [withoutBullet(line), line.search(/\S/)];
      if (label.isItem && indent <= label.indent) label = { ...label, forbids: false };
      if (entry.endsWith(":") && mentioned(entry, context).length === 0) {
        label = { forbids: NEGATION.test(entry), indent, isItem: entry !== plainText(line) };
        continue;
      }
      const [wanted = "", spared = ""] = entry.split(/\(?\b(?:but not|except(?: for)?|excluding)\b/i);
      const bare = wanted.replace(
        /\([^()]*\)| [—–-] .*/g,
        (remark) => NEGATION.test(remark) && mentioned(remark, context).length > 0 ? remark : "",
      );
      if (NEGATION.test(title) || label.forbids || FORBIDS.test(bare)) {
        // Excluding a file keeps it from the reviewers, so a mere mention of one does not do that.
        const listed = bare.replace(FORBIDS, "").replace(/: .*/, "");
        const paths = mentioned(listed, context);
        if (paths.length > 0 && partsOf(listed, context).every((part) => !/\s/.test(part) || context.isThere(part))) {
          exclude.push(...paths);
        } else if (paths.length > 0) {
          warnings.push(`"${entry.slice(0, 100)}" is more than a list of paths, so it excludes none`);
        }
        continue;
      }
      const paths = mentioned(bare.replace(ALLOWS, ""), context);
      if (paths.length > 0 && NEGATION.test(bare.replace(/\S*[/.]\S*/g, ""))) {
        throw new Failure(
          "usage",
          `${context.name} has "${entry.slice(0, 100)}" in its scope, which could allow those paths or forbid them`,
          'List what may not change under "Out of scope"',
        );
      }
      isProse ||= paths.length === 0;
      include.push(...paths);
      exclude.push(...mentioned(spared.replace(/\)$/, ""), context));
    }
  }
  const missing = [...include, ...exclude].filter((path) => path && !context.isThere(path));
  if (missing.length > 0) warnings.push(`The scope names what does not exist yet: ${someOf(missing)}`);
  if (isProse && include.length === 0) {
    warnings.push("The charter's scope names no path, so it is the whole repository");
  }
  return { include: include.includes("") ? [] : [...new Set(include)], exclude: [...new Set(exclude.filter(Boolean))] };
}

function partsOf(text: string, { isThere }: CharterContext): string[] {
  const plain = text.replace(/[`"]/g, "").replaceAll("\\", "/").trim();
  return (isThere(plain) ? [plain] : plain.split(/[;,]| (?:and|or) /)).map((part) => part.trim()).filter(Boolean);
}

function mentioned(text: string, context: CharterContext): string[] {
  const { name, isThere } = context;
  const quoted = [...text.matchAll(/`([^`]+)`/g)].map(([, path]) => path!);
  return (quoted.length > 0 ? quoted : [text]).flatMap((some) => partsOf(some, context)).flatMap((part) => {
    const words = isThere(part)
      ? [part]
      : part.split(" ").map((word) => word.replace(/^\(|(?<=[\w/])[.:)]{1,3}$/g, ""));
    // In a sentence, only a word with a slash or a dot that leads somewhere is taken for a path.
    const isPath = (word: string) =>
      words.length === 1
        ? isThere(word) || /\/|\*|\w\.\w/.test(word)
        : /[/.]/.test(word) && word.length > 1 && (isThere(word) || /\/(\*\*)?$/.test(word));
    return words.filter((word) => word && isPath(word)).map((path) => literal(path, name));
  });
}

/** The repository's root is the empty path. */
function literal(path: string, name: string): string {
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
