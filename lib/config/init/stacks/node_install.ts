// What a Node package has installed, read from its files.

import { exists } from "../../../disk.ts";
import { ancestry, inFolder, type Project } from "../project.ts";

const PACKAGE_MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const PACKAGE_NAMES: Readonly<Record<string, string>> = { tsc: "typescript", biome: "@biomejs/biome" };

/** The command for a tool that the project has installed, in node_modules or through Yarn's Plug'n'Play. */
export function localProgram(project: Project, folder: string, name: string): string[] | undefined {
  const path = project.installed(folder, ["node_modules/.bin"], name);
  if (path) return [path];
  return project.text("", ".pnp.cjs").includes(`"${PACKAGE_NAMES[name] ?? name}"`) ? ["yarn", name] : undefined;
}

export function hasInstall(project: Project, folder: string): boolean {
  const places = ancestry(folder).map((above) => inFolder(above, "node_modules"));
  return [...places, ".pnp.cjs"].some((path) => exists(`${project.root}/${path}`));
}

/** False when the installed version is not known. */
export function isOlderThan(project: Project, folder: string, [name, release]: readonly [string, string]): boolean {
  const manifest = `node_modules/${PACKAGE_NAMES[name] ?? name}/package.json`;
  const version = ancestry(folder).map((above) => project.json(above, manifest).version).find(Boolean);
  return typeof version === "string" && version.localeCompare(release, "en", { numeric: true }) < 0;
}

export function packageManager(project: Project, folder: string): string {
  const hasAbove = (name: string) => ancestry(folder).some((above) => project.has(above, name));
  return Object.entries(PACKAGE_MANAGERS).find(([lockFile]) => hasAbove(lockFile))?.[1] ??
    (hasAbove("pnpm-workspace.yaml") ? "pnpm" : "npm");
}
