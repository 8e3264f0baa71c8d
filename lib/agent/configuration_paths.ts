// Says which of a repository's paths configure an agent: by their names, or because a commit's configuration leads to
// them through a link or an import.

import { basename, dirname, join } from "pathe";
import * as v from "valibot";
import { isFolder } from "../disk.ts";
import type { ObjectStore } from "../git/object_store.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { writeAtomically } from "../store/files.ts";
import { Strings } from "../store/formats/content.ts";
import { AGENT_INSTRUCTION_FILES, AGENT_REPOSITORY_FOLDERS, ALL_AGENTS } from "./built_in.ts";
import { CommitTree } from "./commit_tree.ts";
import { parseAs, readAgentFile } from "./driver.ts";

/** Paths are compared in lower case throughout, since a file system may ignore case. */
const CONFIGURING_NAMES = lowerCased([
  ...AGENT_INSTRUCTION_FILES,
  ...AGENT_REPOSITORY_FOLDERS,
  ...ALL_AGENTS.flatMap((agent) => agent.otherConfigurationFiles),
]);

const INSTRUCTION_NAMES = lowerCased(AGENT_INSTRUCTION_FILES);
const DOCUMENT = /\.(md|txt)$/i;

/** By name alone, at any depth. */
export function configuresAgents(path: string): boolean {
  return hasName(path, CONFIGURING_NAMES);
}

/** Returns a test for the paths that have one of these names, at any depth. */
export function matcherOfNames(names: readonly string[]): (path: string) => boolean {
  const lower = lowerCased(names);
  return (path) => hasName(path, lower);
}

/** Which `@path` imports of a file count. */
type Imports = "all" | "documents" | "none";

/** A file that an agent loads, under the path by which it does so. */
interface Visit {
  path: string;
  imports: Imports;
}

/** What a commit's configuration leads to. Each of `folders` ends in a slash, and counts with all that it holds. */
const Reach = v.object({ paths: Strings, folders: Strings });
type Reach = v.InferOutput<typeof Reach>;

/** Returns a test for the paths that configure an agent, given the configuration in `commit`. */
export async function configurationIn(workspace: Workspace, commit: string | null): Promise<(path: string) => boolean> {
  const { programEnv } = workspace.repository;
  const importingNames = lowerCased(ALL_AGENTS.flatMap((agent) => agent.filesThatImport?.(programEnv) ?? []));
  const names = CONFIGURING_NAMES.union(importingNames);
  const key = JSON.stringify([commit, [...CONFIGURING_NAMES], [...importingNames]]);
  const reach = await remembered(workspace, key, () => followConfiguration(workspace.objects, commit, importingNames));
  const reached = new Set(reach.paths);
  const folders = new Set(reach.folders);
  return (path) => {
    const lower = path.toLowerCase();
    const isInFolder = [...lower.matchAll(/\//g)].some(({ index }) => folders.has(lower.slice(0, index + 1)));
    return hasName(path, names) || reached.has(lower) || isInFolder;
  };
}

/** Listing a large commit takes as long as `git status`, and the base seldom changes. */
async function remembered({ loops: { folder } }: Workspace, key: string, find: () => Promise<Reach>): Promise<Reach> {
  const path = `${folder.path}/agent-configuration.json`;
  const known = parseAs(v.object({ key: v.literal(key), reach: Reach }), readAgentFile(path));
  if (known) return known.reach;
  const reach = await find();
  if (!folder.readOnly && isFolder(folder.path)) writeAtomically(path, JSON.stringify({ key, reach }));
  return reach;
}

async function followConfiguration(
  objects: ObjectStore,
  commit: string | null,
  importingNames: ReadonlySet<string>,
): Promise<Reach> {
  const names = CONFIGURING_NAMES.union(importingNames);
  const importsOf = (path: string): Imports => {
    const name = basename(path).toLowerCase();
    if (importingNames.has(name)) return "all";
    // No built-in agent loads these imports in a call, so an imported `package.json` stays as the change has it.
    return INSTRUCTION_NAMES.has(name) ? "documents" : "none";
  };

  const tree = await CommitTree.read(objects, commit);
  const reached = new Set<string>();
  const folders = new Set<string>();
  const seen = new Set<string>();
  let visits = tree.paths.filter((path) => hasName(path, names)).map((path): Visit => ({
    path,
    imports: importsOf(path),
  }));
  while (visits.length > 0) {
    const next: Visit[] = [];
    const files: (Visit & { real: string; oid: string })[] = [];
    for (const visit of visits) {
      const { real, passed } = await tree.resolve(visit.path);
      // A change could put a link in place of any folder on the way, or a folder in place of any link.
      for (const path of passed) {
        reached.add(path.toLowerCase());
        if (tree.versionAt(path)) folders.add(`${path.toLowerCase()}/`);
      }
      const key = `${visit.imports} ${basename(visit.path)} ${real}`;
      if (real === undefined || seen.has(key)) continue;
      seen.add(key);
      const oid = tree.versionAt(real)?.oid;
      if (oid !== undefined) files.push({ ...visit, real, oid });
      else if (visit.imports === "none") {
        // An import names one file, but a link to a folder brings in all that the folder holds.
        folders.add(`${real.toLowerCase()}/`);
        for (const path of tree.paths.filter((path) => path.startsWith(`${real}/`))) {
          next.push({ path, imports: importsOf(path) });
        }
      }
    }
    const texts = await tree.texts(files.map(({ oid }) => oid));
    for (const { path, real, imports, oid } of files) {
      const text = texts.get(oid) ?? "";
      for (const imported of importsIn(text, imports)) {
        for (const folder of new Set([dirname(path), dirname(real)])) {
          next.push({ path: join(folder, imported), imports });
        }
      }
      for (const named of ALL_AGENTS.flatMap((agent) => agent.filesNamedIn?.({ path, text }) ?? [])) {
        next.push({ path: named, imports: "documents" });
      }
    }
    visits = next;
  }

  return { paths: [...reached], folders: [...folders] };
}

function importsIn(text: string, imports: Imports): string[] {
  if (imports === "none") return [];
  const prose = text.replace(/(`+)[^]*?\1/g, "`");
  const paths = [...prose.matchAll(/(?:^|\s)@([.\w]\S*)/g)].map(([, path = ""]) => path);
  return imports === "all" ? paths : paths.filter((path) => DOCUMENT.test(path));
}

/** A name may have two parts, as `.github/hooks` does. A link in place of its first part could lead anywhere. */
function hasName(path: string, names: ReadonlySet<string>): boolean {
  const parts = path.toLowerCase().split("/");
  return names.has(`${parts.at(-1)}/`) ||
    parts.some((part, at) => names.has(part) || names.has(`${part}/${parts[at + 1]}`));
}

/** The first of two parts is also listed by itself, with its slash. */
function lowerCased(names: readonly string[]): Set<string> {
  return new Set(names.map((name) => name.toLowerCase()).flatMap((name) => [name, name.replace(/\/.*/, "/")]));
}
