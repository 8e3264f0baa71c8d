// Composes NOTICES.txt from the licence files of the packages whose code is in the bundle.

import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isFile } from "../lib/disk.ts";

const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party)/i;

const OPENING = `rereview includes the libraries below, each under its own licence.

An executable also includes the Deno runtime: Copyright 2018-2026 the Deno authors, under the MIT licence, whose terms
are those of rereview's own. Deno's source, at https://github.com/denoland/deno, names the libraries that it includes.`;

interface Package {
  name: string;
  version: string;
  localPath: string;
}

export function notices(): string {
  return `${[OPENING, ...bundledPackages().map(noticeOf)].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** The lock file also lists what only tests, types or a library's own command need, so the bundler is asked. */
function bundledPackages(): Package[] {
  const known: Package[] = Object.values(JSON.parse(deno("info", "--json", "main.ts")).npmPackages);
  const bundled = new Set<Package>();
  for (const source of bundledFiles()) {
    const owner = known.find(({ localPath }) => source.startsWith(localPath + sep));
    if (owner) bundled.add(owner);
    else if (!source.startsWith(CHECKOUT)) throw new Error(`${source} is in the bundle, and belongs to no package`);
  }
  return [...bundled].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** Unless it minifies, the bundler names each file in a comment. Its source map leaves some files out. */
function bundledFiles(): string[] {
  const comments = deno("bundle", "--quiet", "main.ts").match(/(?<=^\/\/ ).+/gm) ?? [];
  return comments.map((comment) => resolve(CHECKOUT, comment)).filter(isFile);
}

function noticeOf({ name, version, localPath }: Package): string {
  const files = [...Deno.readDirSync(localPath)].filter((entry) => entry.isFile && LICENCE_FILE.test(entry.name))
    .map((entry) => join(localPath, entry.name)).sort();
  if (files.length === 0) files.push(keptLicence(name));
  const texts = files.map((file) => Deno.readTextFileSync(file));
  return [`${name} ${version}`, ...texts.map((text) => text.replace(/[ \t\r]+$/gm, "").trim())].join("\n\n");
}

/** For a package that is published without its licence. */
function keptLicence(name: string): string {
  const path = join(CHECKOUT, "scripts/licenses", `${name.replace("@", "").replace("/", "-")}.txt`);
  if (!isFile(path)) throw new Error(`${name} is in the bundle, and has no licence file. Put its licence in ${path}`);
  return path;
}

function deno(...args: string[]): string {
  const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), { args, cwd: CHECKOUT }).outputSync();
  if (!success) throw new Error(`deno ${args[0]} failed: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}
