// Finds the dependencies that are installed in the worktree, and tells when one of those folders has changed.

import { basename } from "pathe";
import { digestText } from "../../digest.ts";
import { exists, inspectPath, isFolder } from "../../disk.ts";
import { splitFields } from "../../git/names.ts";
import type { Repository } from "../../git/repository.ts";

/** What tools keep at the top of `node_modules`. It was made from the live files, so a checkout must not have it. */
const CACHES = /^\.(cache|tmp|vite|vite-temp|vitest|astro)$|\.tsbuildinfo$/;

export interface InstalledEntry {
  /** From the install's own folder, with a leading slash. Empty for the install itself. */
  path: string;
  info: Deno.FileInfo;
}

/** The ignored `node_modules` folders and virtual environments, from the root. */
export async function findInstalls({ git, root }: Repository): Promise<string[]> {
  const listed = await git.text(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const isInstall = (path: string) =>
    basename(path) === "node_modules" ? isFolder(`${root}/${path}`) : exists(`${root}/${path}/pyvenv.cfg`);
  const installs = splitFields(listed).map((path) => path.replace(/\/$/, "")).filter(isInstall);
  return installs.filter((path) => !installs.some((other) => path.startsWith(`${other}/`)));
}

/** Everything at `install` but caches, each folder before what it holds. No link is followed. */
export function entriesOf(install: string): InstalledEntry[] {
  const entries: InstalledEntry[] = [];
  const visit = (path: string) => {
    const info = inspectPath(install + path);
    if (!info) return;
    entries.push({ path, info });
    if (!info.isDirectory) return;
    for (const name of [...Deno.readDirSync(install + path)].map((entry) => entry.name).sort()) {
      const isCache = name === "__pycache__" || (path === "" && CACHES.test(name));
      if (!isCache) visit(`${path}/${name}`);
    }
  };
  visit("");
  return entries;
}

/** It leaves `ctime` out, which changes whenever a package manager links one of these files into another project. */
export function fingerprintOf(entries: readonly InstalledEntry[]): Promise<string> {
  const rows = entries.map(({ path, info: { isDirectory, size, ino, mode, mtime } }) =>
    isDirectory ? path : `${path}:${size}:${ino}:${mode}:${mtime?.getTime()}`
  );
  return digestText(rows.join("\0"));
}
