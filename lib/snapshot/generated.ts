// Says which files of a change a program wrote. Reviewers are told their names and not shown them, so gates alone check
// them. A change could hide code behind such a mark, so the files that only its own marks hide are kept apart.

import { basename } from "pathe";
import { matchAny } from "../config/glob.ts";
import { isAttributesFile, mayHaveAttributes, readContentAttributes } from "../git/attributes.ts";
import { readBlobStarts } from "../git/blob_starts.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { type Change, isRegularFile } from "../git/version.ts";
import { someOf } from "../wording.ts";
import { hasGeneratedHeader, HEADER_BYTES, isTemplate } from "./generated_header.ts";

/** By name, and not by ending: `*.lock` would also match files that people write. */
const LOCK_FILES = new Set([
  ...["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock"],
  ...["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pixi.lock", "conda-lock.yml"],
  ...["go.sum", "go.work.sum", "Gopkg.lock", "Cargo.lock", "Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock"],
  ...["Podfile.lock", "Package.resolved", "packages.lock.json", "paket.lock", "gradle.lockfile", "conan.lock"],
  ...["flake.lock", ".terraform.lock.hcl", "MODULE.bazel.lock", "Chart.lock", "renv.lock", "stack.yaml.lock"],
]);

const ATTRIBUTES = ["linguist-generated", "linguist-vendored"];

export interface GeneratedFiles {
  paths: ReadonlySet<string>;
  /** Those of `paths` that would be reviewed but for an attribute or a glob that the change itself adds. */
  markedByChange: readonly string[];
}

export const NO_GENERATED_FILES: GeneratedFiles = { paths: new Set(), markedByChange: [] };

export interface GeneratedMarks {
  /** The config's `generated`. */
  globs: readonly string[];
  /** The same in the base's version of the config. By default, `globs`. */
  globsInBase?: readonly string[];
  /** Files that are reviewed whatever marks them, such as the config and the rules. */
  except?: readonly string[];
}

interface Content {
  base: string | null;
  changes: readonly Change[];
}

/** It reads the content's own versions, and never the disk. `.gitattributes` files are never generated. */
export async function generatedFiles(
  objects: ObjectStore,
  content: Content,
  { globs, globsInBase = globs, except = [] }: GeneratedMarks,
): Promise<GeneratedFiles> {
  const candidates = content.changes.filter(({ path }) => !isAttributesFile(path) && !except.includes(path));
  const others = candidates.filter(({ path }) => !LOCK_FILES.has(basename(path)));
  const otherPaths = others.map(({ path }) => path);
  const editsAttributes = content.changes.some(({ path }) => isAttributesFile(path));
  const [withHeader, attributed, attributedInBase = attributed] = await Promise.all([
    pathsWithHeader(objects, others),
    pathsWithAttribute(objects, content, otherPaths),
    editsAttributes ? pathsWithAttribute(objects, { base: content.base, changes: [] }, otherPaths) : undefined,
  ]);
  const isGenerated = (path: string, byAttribute: ReadonlySet<string>, byGlob: (path: string) => boolean) =>
    LOCK_FILES.has(basename(path)) || withHeader.has(path) || byAttribute.has(path) || byGlob(path);
  const [matchesNow, matchesInBase] = [matchAny(globs), matchAny(globsInBase)];
  const paths = candidates.map(({ path }) => path).filter((path) => isGenerated(path, attributed, matchesNow));
  return {
    paths: new Set(paths),
    markedByChange: paths.filter((path) => !isGenerated(path, attributedInBase, matchesInBase)),
  };
}

export function generatedWarnings({ markedByChange }: GeneratedFiles): string[] {
  if (markedByChange.length === 0) return [];
  return [`This change marks files as generated, so no reviewer reads them: ${someOf(markedByChange, 20)}`];
}

async function pathsWithAttribute(objects: ObjectStore, content: Content, paths: string[]): Promise<Set<string>> {
  if (!await mayHaveAttributes(objects.repository, content, paths)) return new Set();
  const values = await readContentAttributes(objects, content, { paths, names: ATTRIBUTES });
  return new Set(paths.filter((path) => values.get(path)?.some((value) => value === "set" || value === "true")));
}

/** The base must have the header, or a change could write its own. A file that loses it is a person's from then on. */
async function pathsWithHeader(objects: ObjectStore, changes: readonly Change[]): Promise<Set<string>> {
  const edited = changes.flatMap(({ path, from, to }) => {
    if (!from || !isRegularFile(from) || (to && !isRegularFile(to)) || isTemplate(path)) return [];
    return [{ path, before: from.oid, after: (to ?? from).oid }];
  });
  const startsBefore = await readBlobStarts(objects, edited.map(({ before }) => before), HEADER_BYTES);
  const had = edited.filter(({ before }) => hasGeneratedHeader(startsBefore.get(before) ?? ""));
  const startsAfter = await readBlobStarts(objects, had.map(({ after }) => after), HEADER_BYTES);
  return new Set(had.filter(({ after }) => hasGeneratedHeader(startsAfter.get(after) ?? "")).map(({ path }) => path));
}
