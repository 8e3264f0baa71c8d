// Matches paths against the globs of a config.
//
// Globs must keep matching what they matched in review-fix-loop, where brackets, parentheses and `!` are plain
// characters (`app/[id]/(shop)/**`) and `**` crosses folders anywhere. Glob libraries read all of these otherwise.

import { LIMITS } from "../limits.ts";

export type PathMatcher = (path: string) => boolean;

/** Backslashes become slashes; a leading `./`, and slashes at either end, go. */
export function normalisePath(path: string): string {
  return path.replaceAll("\\", "/").replace(/^(\.?\/)+/, "").replace(/(?<!\/)\/+$/, "");
}

/** A matcher for root-relative paths that is true when any of the globs matches. */
export function matchAny(globs: readonly string[]): PathMatcher {
  // Braces are plain characters in review-fix-loop, so the unexpanded glob counts too.
  const plain = new Set(globs.map(normalisePath).flatMap((glob) => [glob, ...expandBraces(glob) ?? []]));
  const patterns = [...plain].map(tokenise);
  return (path) => patterns.some((tokens) => matches(tokens, path));
}

/** Every alternative of `{a,b}`, or undefined when there are more than the limit. */
export function expandBraces(glob: string): string[] | undefined {
  const finished: string[] = [];
  const pending = [glob];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (group) {
      const [whole, choices = ""] = group;
      const before = next.slice(0, group.index);
      const after = next.slice(group.index + whole.length);
      pending.push(...choices.split(",").map((choice) => before + choice + after));
    } else finished.push(next);
    if (finished.length + pending.length > LIMITS.globAlternatives) return undefined;
  }
  return finished;
}

function tokenise(glob: string): string[] {
  return glob.match(/\*\*\/|\*\*|[*?]|[^*?]+/g) ?? [];
}

/** Tracks every position that the tokens so far can reach, so that no glob can make matching blow up. */
function matches(tokens: readonly string[], path: string): boolean {
  const last = tokens.at(-1) ?? "";
  if (!/[*?]/.test(last) && !path.endsWith(last)) return false;
  let reached = [0];
  for (const token of tokens) {
    reached = advance(token, path, reached);
    if (reached.length === 0) return false;
  }
  return reached.at(-1) === path.length;
}

/** Where `token` can end, if it begins at one of `starts`. Positions are in ascending order, going in and coming out. */
function advance(token: string, path: string, starts: readonly number[]): number[] {
  if (token === "?") {
    return starts.filter((at) => at < path.length && path[at] !== "/")
      .map((at) => at + ((path.codePointAt(at) ?? 0) > 0xffff ? 2 : 1));
  }
  if (token[0] !== "*") return starts.filter((at) => path.startsWith(token, at)).map((at) => at + token.length);
  const ends: number[] = [];
  let nextStart = 0;
  // Whether the star can cover all from some start up to here. A single star cannot cover a slash.
  let covers = false;
  for (let at = starts[0] ?? 0; at <= path.length; at++) {
    const startsHere = starts[nextStart] === at;
    while (starts[nextStart] === at) nextStart++;
    const afterSlash = path[at - 1] === "/";
    if (token === "*" && afterSlash) covers = false;
    if (startsHere) covers = true;
    const canEndHere = token === "**/" ? startsHere || afterSlash : covers;
    if (canEndHere) ends.push(at);
  }
  return ends;
}
