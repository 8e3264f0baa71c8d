// The ready-made configs under adapters/, from which `init` takes its gates.

import deno from "../../../adapters/deno/gates.jsonc" with { type: "text" };
import generic from "../../../adapters/generic/gates.jsonc" with { type: "text" };
import go from "../../../adapters/go/gates.jsonc" with { type: "text" };
import monorepo from "../../../adapters/monorepo/gates.jsonc" with { type: "text" };
import node from "../../../adapters/node/gates.jsonc" with { type: "text" };
import projectTemplate from "../../../adapters/project-template/gates.jsonc" with { type: "text" };
import python from "../../../adapters/python/gates.jsonc" with { type: "text" };
import rust from "../../../adapters/rust/gates.jsonc" with { type: "text" };
import shell from "../../../adapters/shell/gates.jsonc" with { type: "text" };
import optionalGates from "./optional_gates.jsonc" with { type: "text" };
import { exists, isFolder } from "../../disk.ts";
import { JsoncDocument } from "../jsonc.ts";
import { nodeAt } from "../jsonc_edit.ts";
import type { Gate, ParserType } from "../schema.ts";

/** These are whole configs. The others hold a stack's gates, and go on top of `generic`. */
export const WHOLE_ADAPTERS = { generic, "project-template": projectTemplate } as const;
export const STACK_ADAPTERS = { deno, node, python, go, rust, shell, monorepo } as const;
export type StackName = keyof typeof STACK_ADAPTERS;

export interface Adapter {
  name: string;
  source: "package" | "filesystem";
  path: string;
}

/** The built-in adapters, and those under the repository's `adapters/`, which win. */
export function listAdapters(root: string | undefined): Adapter[] {
  const adapters = new Map<string, Adapter>();
  for (const name of Object.keys({ ...WHOLE_ADAPTERS, ...STACK_ADAPTERS })) {
    adapters.set(name, { name, source: "package", path: `adapters/${name}/gates.jsonc` });
  }
  if (root && isFolder(`${root}/adapters`)) {
    for (const { name } of Deno.readDirSync(`${root}/adapters`)) {
      const path = adapterFileIn(`${root}/adapters/${name}`);
      if (path) adapters.set(name, { name, source: "filesystem", path });
    }
  }
  return [...adapters.values()].sort((a, b) => a.name < b.name ? -1 : 1);
}

export function adapterFileIn(folder: string): string | undefined {
  return [`${folder}/gates.json`, `${folder}/gates.jsonc`].find(exists);
}

export interface SliceDraft {
  id: string;
  risk?: string;
  paths: string[];
  depends_on?: string[];
}

/** A gate as it will be written: no defaults, and a comment above it. */
export interface GateDraft {
  comment?: string;
  id: string;
  argv: string[];
  cwd?: string;
  when_paths?: string[];
  env?: Record<string, string>;
  parser?: { type: ParserType; pattern?: string; message?: string };
  fail_level?: Gate["fail_level"];
  depends_on?: string[];
  filter_mode?: Gate["filter_mode"];
}

export interface ConfigDraft {
  modes?: Record<string, unknown>;
  slices?: SliceDraft[];
  gates: GateDraft[];
}

/** The gates that detection can write for a stack. */
export function templatesFor(stack: StackName): GateDraft[] {
  return [STACK_ADAPTERS[stack], optionalGates].flatMap((text) => readDraft(text).gates);
}

/** Reads a built-in adapter, keeping the comment above each gate. */
export function readDraft(text: string): ConfigDraft {
  const draft = new JsoncDocument("adapter", text).value as unknown as ConfigDraft;
  const commentAbove = (index: number) =>
    /\/\/ (.*)\s*$/.exec(text.slice(0, nodeAt(text, ["gates", index]).offset))?.[1];
  return { ...draft, gates: draft.gates.map((gate, index) => ({ comment: commentAbove(index), ...gate })) };
}
