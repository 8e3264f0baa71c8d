// What each stack's detection finds: the packages of a repository, and the tools that suit each.

import type { GateDraft, StackName } from "../adapters.ts";
import type { Usage } from "../commands/usage.ts";

/** One of an adapter's gates that suits a package. */
export interface Tool {
  id: string;
  /** The adapter's gate that it is made from, where that has another id. */
  template?: string;
  /** What replaces the adapter's first word. Undefined when the tool is not installed. */
  program: string[] | undefined;
  /** What replaces the rest, where the adapter's arguments do not suit. */
  args?: string[];
  /** What replaces these keys of the adapter's gate. */
  settings?: Pick<GateDraft, "comment" | "env" | "parser" | "filter_mode" | "when_paths">;
  /** Files that it checks besides those that the adapter names. */
  morePaths?: string[];
  /** How the project itself runs it. Its flags and paths go into the arguments. */
  usage?: Usage;
  /** The ids of the gates that must pass first, because this one would repeat their findings or needs their work. */
  after?: string[];
}

export interface Package {
  stack: StackName;
  folder: string;
  tools: Tool[];
  /** The folders of the repository's other packages that it is built on. */
  uses?: string[];
  /** The command that installs its dependencies, where it has some and none is installed. */
  installWith?: string;
  /** Its `test` script, where that got no gate because it always succeeds. */
  testThatCannotFail?: string;
  /** Why it has no tools, where none could work. */
  whyNoGates?: string;
}

export function gateId(folder: string, toolId: string): string {
  return folder ? `${folder}:${toolId}` : toolId;
}
