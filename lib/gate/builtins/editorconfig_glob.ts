// Matches a path against the name of an `.editorconfig` section. The `editorconfig` package reads the disk through
// Node's modules, and the config's own globs have no classes, ranges or escapes.

import { expandBraces } from "../../config/glob.ts";

/** The specification lets a reader ignore a longer name. */
const LONGEST_GLOB = 1024;
const TOKEN = /\/\*\*(?=\/)|\*+|\?|\[!?[^\]/]+\]|\{-?\d+\.\.-?\d+\}|\\\d+;|[^]/gu;

/** `path` is relative to the folder of the `.editorconfig`. */
export function matchesSection(glob: string, path: string): boolean {
  if (glob.length > LONGEST_GLOB) return false;
  const anchored = glob.includes("/") ? glob.replace(/^\/?/, "/") : `/**/${glob}`;
  // An escaped character becomes its number, so that it takes no part in a group of braces.
  const unescaped = anchored.replace(/\\(.)/gu, (_, character: string) => `\\${character.codePointAt(0)};`);
  const characters = [...`/${path}`];
  return (expandBraces(unescaped) ?? []).some((alternative) => {
    // Every position that the tokens so far can reach is kept, so that no glob can make matching blow up.
    let reached = [0];
    for (const [token] of alternative.matchAll(TOKEN)) {
      reached = [...new Set(reached.flatMap((start) => endsOf(token, characters, start)))];
    }
    return reached.includes(characters.length);
  });
}

/** Where `token` can end, if it begins at `start`. */
function endsOf(token: string, path: readonly string[], start: number): number[] {
  const upTo = (last: number) => Array.from({ length: last - start + 1 }, (_, offset) => start + offset);
  // `a/**/b` matches `a/b` too.
  if (token === "/**") return path[start] === "/" ? upTo(path.length) : [];
  if (token.startsWith("**")) return upTo(path.length);
  const slash = path.indexOf("/", start);
  const withinName = slash < 0 ? path.length : slash;
  if (token === "*") return upTo(withinName);
  const [, low, high] = /^\{(.+)\.\.(.+)\}$/.exec(token) ?? [];
  if (low !== undefined) {
    const isInRange = (text: string) =>
      /^(0|-?[1-9]\d*)$/.test(text) && Number(text) >= Number(low) && Number(text) <= Number(high);
    return upTo(withinName).filter((end) => isInRange(path.slice(start, end).join("")));
  }
  const character = path[start];
  return character !== undefined && matchesCharacter(token, character) ? [start + 1] : [];
}

function matchesCharacter(token: string, character: string): boolean {
  if (token === "?") return character !== "/";
  const [, negation, members] = /^\[(!?)(.+)\]$/.exec(token) ?? [];
  if (members === undefined) return character === literal(token);
  const isMember = [...members.matchAll(/(\\\d+;|.)(?:-(\\\d+;|.))?/gu)]
    .some(([, first = "", last = first]) => character >= literal(first) && character <= literal(last));
  return character !== "/" && isMember !== (negation === "!");
}

function literal(token: string): string {
  return /^\\\d+;$/.test(token) ? String.fromCodePoint(Number(token.slice(1, -1))) : token;
}
