import { Failure } from "../failure.ts";
import type { CharterScope } from "../record/formats/acceptance.ts";
import { someOf } from "../wording.ts";
import type { CharterContext } from "./charter.ts";
import { itemsOf } from "./sections.ts";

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

/** Takes the paths out of a charter's scope. Prose is left to the owner and the evaluator. */
export function readScope(
  { included, excluded }: { included: readonly string[]; excluded: readonly string[] },
  context: CharterContext,
): { scope: CharterScope; warnings: string[] } {
  const isExclusion = (entry: string) => /^(out[ -]of[ -]scope|out|not|except|exclud\w+)\b/i.test(entry);
  const { inside = [], outside = [] } = Object.groupBy(
    entriesOf(included),
    (entry) => isExclusion(entry) ? "outside" : "inside",
  );
  const include = inside.flatMap((entry) =>
    pathsIn(entry.replace(/^(in[ -]scope|in|paths?|files?|folders?)\s*:/i, ""), context)
  );
  // Excluding a file keeps it from the reviewers, so a mere mention of one does not do that.
  const exclude = [...outside.map((entry) => entry.replace(/^[^:]*:|^\w+\s/, "")), ...entriesOf(excluded)]
    .flatMap((entry) => /^[^\s,;]+(\s*[,;]\s*[^\s,;]+)*$/.test(entry.trim()) ? pathsIn(entry, context) : []).filter(
      Boolean,
    );
  const missing = include.filter((path) => path && !context.isThere(path));
  const isProse = include.length === 0 && inside.length > 0;
  return {
    scope: { include: include.includes("") ? [] : [...new Set(include)], exclude: [...new Set(exclude)] },
    warnings: [
      ...missing.length > 0 ? [`The scope names what does not exist yet: ${someOf(missing)}`] : [],
      ...isProse ? ["The charter's scope names no path, so it is the whole repository"] : [],
    ],
  };
}

function entriesOf(lines: readonly string[]): string[] {
  const items = itemsOf(lines);
  return items.length > 0 ? items : lines.map((line) => line.trim()).filter(Boolean);
}

function pathsIn(entry: string, { name, isThere }: CharterContext): string[] {
  const [wanted = ""] = entry.split(/\b(?:but not|except|excluding)\b/i);
  const quoted = [...wanted.matchAll(/`([^`]+)`/g)].map(([, path]) => path!);
  const parts = (quoted.length > 0 ? quoted : [wanted]).flatMap((part) =>
    isThere(part.trim()) ? part : part.split(/[;,]|\s+and\s+/)
  );
  return parts.flatMap((part) => {
    const whole = part.trim().replace(/^["']|["']$/g, "").replaceAll("\\", "/");
    const words = isThere(whole)
      ? [whole]
      : whole.split(/\s+/).map((word) => word.replace(/^\(|(?<=[\w/])[.:)]+$/g, ""));
    // In a sentence, only a word with a slash that leads somewhere is taken for a path.
    const isPath = (word: string) =>
      words.length === 1
        ? isThere(word) || /\/|\*|\w\.\w+$/.test(word)
        : /[/.]/.test(word) && word.length > 1 && (isThere(word) || word.endsWith("/"));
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
