// Gives the `.editorconfig` properties of paths, by the files of a given content and never by those on disk.

import { basename } from "pathe";
import { filesMatching } from "../../git/history.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { isRegularFile } from "../../git/version.ts";
import { linesOfBlobs } from "./blob_lines.ts";
import { matchesSection } from "./editorconfig_glob.ts";
import type { Content } from "./content.ts";

const NAME = ".editorconfig";

/** Keys and values are in lower case. */
export type Properties = Map<string, string>;

export interface EditorConfig {
  isRoot: boolean;
  sections: { glob: string; properties: Properties }[];
}

export function isEditorConfig(path: string): boolean {
  return basename(path) === NAME;
}

/** By the folder that each lies in, which is empty or ends with a slash. */
export async function readEditorConfigs(
  objects: ObjectStore,
  { base, changes }: Content,
): Promise<Map<string, EditorConfig>> {
  const files = await filesMatching(objects.repository, base, `**/${NAME}`);
  for (const { path, to } of changes.filter(({ path }) => isEditorConfig(path))) {
    if (to) files.set(path, to);
    else files.delete(path);
  }
  const regular = [...files].filter(([, version]) => isRegularFile(version));
  const lines = await linesOfBlobs(objects, regular.map(([, { oid }]) => oid));
  return new Map(
    regular.map(([path, { oid }]) => [path.slice(0, -NAME.length), parseEditorConfig(lines.get(oid) ?? [])]),
  );
}

export function parseEditorConfig(lines: readonly string[]): EditorConfig {
  const preamble: Properties = new Map();
  const sections: EditorConfig["sections"] = [];
  for (const line of lines.map((line) => line.trim())) {
    // The specification no longer allows a comment after a name or a value, but many files have one.
    const [, glob] = /^\[(.*)\](?:\s+[#;].*)?$/.exec(line) ?? [];
    const [, key, value = ""] = /^([\w.-]+)\s*[=:]\s*([^\s#;]*)/.exec(line.toLowerCase()) ?? [];
    // The properties under a broken heading must not go to the section above it.
    if (line.startsWith("[")) sections.push({ glob: glob ?? "", properties: new Map() });
    else if (key) (sections.at(-1)?.properties ?? preamble).set(key, value);
  }
  return { isRoot: preamble.get("root") === "true", sections };
}

/** A nearer file wins over a farther one, and a later section over an earlier one. */
export function propertiesOf(path: string, configs: ReadonlyMap<string, EditorConfig>): Properties {
  const folders = ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
  const found: Properties = new Map();
  for (const folder of folders) {
    const config = configs.get(folder);
    if (config?.isRoot) found.clear();
    for (const { glob, properties } of config?.sections ?? []) {
      if (!matchesSection(glob, path.slice(folder.length))) continue;
      for (const [key, value] of properties) found.set(key, value);
    }
  }
  return found;
}
