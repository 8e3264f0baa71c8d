// Knows the files that say which dependencies and toolchain a project has. The one install that there is fits only
// content in which those say the same as in the worktree.

import { basename } from "pathe";
import { canonicalJson } from "../../digest.ts";

/** Lock files, workspace files and toolchain pins, in which every line counts. */
const WHOLE_FILES = [
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.pnpmfile\.[cm]js|yarn\.lock|bun\.lockb?)$/,
  /^((uv|poetry|pdm|pixi|Pipfile|deno|Cargo|Gemfile|composer)\.lock|pylock(\..+)?\.toml|Pipfile|Gemfile|setup\.py)$/,
  /^((.+[-_.])?(requirements|constraints)([-_.].+)?\.(txt|in)|environment\.ya?ml|go\.(mod|sum|work|work\.sum))$/,
  /^(\.nvmrc|\.(node|python|ruby|go)-version|\.tool-versions|\.?mise\.toml|rust-toolchain(\.toml)?)$/,
];
const JSON_MANIFEST = /^(package\.json|deno\.jsonc?|composer\.json)$/;
const TABLE_MANIFEST = /^(pyproject\.toml|Cargo\.toml|setup\.cfg)$/;

const JSON_KEY =
  /[dD]ependencies|^(overrides|resolutions|workspaces?|pnpm|packageManager|engines|volta|catalogs?|require(-dev)?)$/;
const DENO_KEY = /^(imports|scopes|importMap|links)$/;
/** The name of a table or key, in TOML or INI, under which dependencies are declared. */
const DECLARING_NAME = /dependenc|require|^(workspace|patch|replace|build-system)\b|^tool\.uv\b|\.source\b/;

export function declaresDependencies(path: string): boolean {
  if (/(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path)) return true;
  return [...WHOLE_FILES, JSON_MANIFEST, TABLE_MANIFEST].some((pattern) => pattern.test(basename(path)));
}

/**
 * Whether two texts of one such file, each empty if it is not there, declare the same. With `onlyFor`, whether they
 * declare the same version of that one tool.
 */
export function declareTheSame(path: string, texts: readonly [string, string], onlyFor?: string): boolean {
  const [first, second] = texts.map((text) => {
    const declared = declarationsIn(basename(path), text.replaceAll("\r\n", "\n"));
    if (!onlyFor) return declared;
    // A lock file has the version on the line after the name.
    return declared.match(new RegExp(String.raw`\b${onlyFor}\b.*(\n\s*"?version\b.*)?`, "g"))?.join("\n");
  });
  return first === second;
}

function declarationsIn(name: string, text: string): string {
  if (JSON_MANIFEST.test(name)) return declarationsInJson(text, { isDeno: name.startsWith("deno") });
  return TABLE_MANIFEST.test(name) ? declarationsInTables(text) : text;
}

function declarationsInJson(text: string, { isDeno }: { isDeno: boolean }): string {
  try {
    const entries = Object.entries(JSON.parse(text || "{}"));
    const declaring = entries.filter(([key]) => JSON_KEY.test(key) || (isDeno && DENO_KEY.test(key)));
    return canonicalJson(Object.fromEntries(declaring), 1);
  } catch {
    // With comments or a mistake in it, the whole file counts.
    return text;
  }
}

function declarationsInTables(text: string): string {
  const declaring: string[] = [];
  let table = "";
  let key = "";
  for (const line of text.split("\n").filter((line) => !/^\s*(#|$)/.test(line))) {
    const heading = /^\s*\[\[?([^[\],]+)\]\]?\s*(#.*)?$/.exec(line)?.[1];
    if (heading) {
      table = heading.trim();
      key = "";
    }
    // An indented line may go on with the value above it, so it can start a declaration but not end one.
    const [, indent, name] = /^(\s*)([\w."-]+)\s*=(?!=)/.exec(line) ?? [];
    if (name && (!indent || !DECLARING_NAME.test(key))) key = name;
    if (DECLARING_NAME.test(table) || DECLARING_NAME.test(key)) declaring.push(line.trim());
  }
  return declaring.join("\n");
}
