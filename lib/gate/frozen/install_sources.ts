// Finds the worktree's files from which part of an install was made. The install's copy in a checkout has that part as
// the worktree had it, so it fits only a checkout in which those files are the same.

import { basename, dirname, join, resolve } from "pathe";
import * as v from "valibot";
import { isFile, namesIn, pathInside, realPath, textOf } from "../../disk.ts";

/** A client is generated into the install from Prisma's schema, and package managers apply patches to it. */
const GENERATOR_INPUT = /\.prisma$|(^|\/)patches\/.+\.patch$/;
const LOCAL_VERSION = /^file:(.+)|^(\.\.?(?:\/.*)?)$/;

const Versions = v.fallback(v.record(v.string(), v.string()), {});
const Manifest = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ dependencies: Versions, devDependencies: Versions, optionalDependencies: Versions }),
);
/** What pip and uv record of a package that did not come from an index. */
const DirectUrl = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ url: v.string(), dir_info: v.optional(v.object({ editable: v.optional(v.boolean()) })) }),
);

export interface Installed {
  /** The worktree. */
  root: string;
  /** From the root, as are `paths`. */
  installs: readonly string[];
  /** Every file that the worktree or the checkout has. */
  paths: readonly string[];
  /** The Python environments that the gate may use, as absolute paths. */
  environments: readonly string[];
}

/** Those of `paths` that went into an install, and that the checkout does not have as the worktree does. */
export function differingInstallSources(installed: Installed, checkoutRoot: string): string[] {
  const { root, installs, paths, environments } = installed;
  const sources = [
    ...installs.flatMap((install) => copiedByPnpm(join(root, install))),
    ...paths.filter((path) => basename(path) === "package.json").flatMap((path) => copiedFor(path, installed)),
    ...[...new Set(environments)].flatMap(copiedIntoPython),
  ].map((source) => realPath(source) ?? source);
  const isSource = (path: string) =>
    GENERATOR_INPUT.test(path) || sources.some((source) => pathInside(source, `${root}/${path}`) !== undefined);
  return paths.filter((path) => isSource(path) && !haveSameBytes(`${root}/${path}`, `${checkoutRoot}/${path}`));
}

/** pnpm's own record also has injected workspace packages, overrides, and the dependencies of dependencies. */
function copiedByPnpm(install: string): string[] {
  const resolutions = textOf(`${install}/.pnpm/lock.yaml`).matchAll(/\{directory: ['"]?(.*?)['"]?, type: directory\}/g);
  return [...resolutions].map(([, folder = ""]) => resolve(dirname(install), folder));
}

/** The manifest's local dependencies that are installed as something other than a link to their source. */
function copiedFor(manifest: string, { root, installs }: Installed): string[] {
  const parsed = v.safeParse(Manifest, textOf(join(root, manifest)));
  if (!parsed.success) return [];
  const copied: string[] = [];
  for (const [name, version] of Object.values(parsed.output).flatMap((versions) => Object.entries(versions))) {
    const [, afterProtocol, bare] = LOCAL_VERSION.exec(version) ?? [];
    const place = afterProtocol ?? bare;
    if (place === undefined) continue;
    const source = resolve(root, dirname(manifest), place);
    const visible = installs.filter((install) => pathInside(join(root, dirname(install)), join(root, manifest)));
    const found = visible.flatMap((install) => realPath(join(root, install, name)) ?? []);
    if (found.some((path) => path !== realPath(source))) copied.push(source);
  }
  return copied;
}

function copiedIntoPython(environment: string): string[] {
  const parents = ["Lib", ...namesIn(`${environment}/lib`).filter((name) => /^py/.test(name)).map((n) => `lib/${n}`)];
  const copied: string[] = [];
  for (const folder of parents.map((parent) => `${environment}/${parent}/site-packages`)) {
    for (const name of namesIn(folder).filter((name) => name.endsWith(".dist-info"))) {
      const parsed = v.safeParse(DirectUrl, textOf(`${folder}/${name}/direct_url.json`));
      if (!parsed.success || parsed.output.dir_info?.editable) continue;
      const [, path] = /^file:\/\/(?:\/(?=\w:))?(.+)/.exec(parsed.output.url) ?? [];
      if (path) copied.push(decodeURIComponent(path));
    }
  }
  return copied;
}

function haveSameBytes(firstPath: string, secondPath: string): boolean {
  const [first, second] = [firstPath, secondPath].map((path) => isFile(path) ? Deno.readFileSync(path) : undefined);
  if (!first || !second) return first === second;
  return first.length === second.length && first.every((byte, index) => byte === second[index]);
}
