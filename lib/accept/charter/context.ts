// What reading a charter needs besides its text, and how a message names one of its lines.

import { Failure } from "../../failure.ts";

export interface CharterContext {
  name: string;
  gates: readonly string[];
  /** Whether a root-relative path is in the worktree. */
  isThere(path: string): boolean;
}

export function atLine({ name }: Pick<CharterContext, "name">, line: number, problem: string): string {
  return `${name}, line ${line}: ${problem}`;
}

export function refusalAt(context: Pick<CharterContext, "name">, line: number, problem: string, hint: string): Failure {
  return new Failure("usage", atLine(context, line, problem), hint);
}

export function quoted(text: string): string {
  return `"${text.slice(0, 100)}"`;
}
