// What each stack's detection finds: the packages of a repository, and the tools that suit each.

import type { GateDraft, StackName } from "../adapters.ts";

/** One of an adapter's gates that suits a package. */
export interface Tool {
  id: string;
  /** What replaces the adapter's first word. Undefined when the tool is not installed. */
  program: string[] | undefined;
  /** What replaces the rest, where the adapter's arguments do not suit. */
  args?: string[];
  /** What replaces these keys of the adapter's gate. */
  settings?: Pick<GateDraft, "env" | "parser" | "filter_mode">;
  /** Files that it checks besides those that the adapter names. */
  morePaths?: string[];
}

export interface Package {
  stack: StackName;
  folder: string;
  tools: Tool[];
  /** The folders of the repository's other packages that it is built on. */
  uses?: string[];
}
