// Finds an editable install through which Python, though it runs in a checkout, would import the worktree's files.

import { dirname } from "pathe";
import { isFile, namesIn, pathInside, realPath } from "../../disk.ts";
import { type Environment, findProgram } from "../../process/find_program.ts";
import type { Relocation } from "./relocation.ts";

const PATH_FILE = /\.(pth|egg-link)$|editable.*\.py$/;
/** An absolute path that has a line to itself, or is in quotes. */
const NAMED_PATH = /^\/.*|(?<=["'])\/[^"'\n]+/gm;

/** Where each of these keeps environments, below the user's home. */
const MANAGERS: Readonly<Record<string, readonly string[]>> = {
  poetry: [".cache/pypoetry/virtualenvs", "Library/Caches/pypoetry/virtualenvs"],
  pipenv: [".local/share/virtualenvs"],
  pdm: [".local/share/pdm/venvs"],
};

export interface PythonCall {
  /** The program's path, and every word of the command. */
  program: string | undefined;
  words: readonly string[];
  cwd: string;
  env: Environment;
  /** The checkout's own copies of installs. */
  copies: readonly string[];
}

/** The file that leads to the worktree, in any environment that the call may use. */
export function editableInstallOfWorktree(call: PythonCall, relocation: Relocation): string | undefined {
  const leadsToWorktree = (file: string) =>
    (Deno.readTextFileSync(file).match(NAMED_PATH) ?? [])
      .some((path) => relocation.placeInWorktree(path.trimEnd()) !== undefined);
  for (const folder of [...new Set(environmentsOf(call))].flatMap(packageFoldersOf)) {
    const files = namesIn(folder).filter((name) => PATH_FILE.test(name)).map((name) => `${folder}/${name}`);
    const found = files.find((file) => isFile(file) && leadsToWorktree(file));
    if (found) return found;
  }
}

function environmentsOf({ program, words, cwd, env, copies }: PythonCall): string[] {
  if (program && copies.some((copy) => pathInside(copy, realPath(dirname(program)) ?? program))) return [...copies];
  const environments = [...copies, env.VIRTUAL_ENV, env.CONDA_PREFIX, env.UV_PROJECT_ENVIRONMENT, `${env.HOME}/.local`];
  const foldersIn = (parent: string) => namesIn(parent).map((name) => `${parent}/${name}`);
  const pythons = ["python", "python3", ...words.filter((word) => /\/bin\/[^/]+$/.test(word))];
  for (const path of [program, ...pythons.map((name) => findProgram(name, { cwd, env }))]) {
    if (!path) continue;
    const prefix = dirname(dirname(path));
    environments.push(prefix, dirname(dirname(realPath(path) ?? path)));
    // A shim of pyenv's may start any of its versions.
    if (dirname(path).endsWith("/shims")) environments.push(...foldersIn(`${prefix}/versions`));
  }
  for (const [manager, parents] of Object.entries(MANAGERS)) {
    if (words.includes(manager)) environments.push(...parents.flatMap((parent) => foldersIn(`${env.HOME}/${parent}`)));
  }
  return environments.filter((path) => path !== undefined);
}

function packageFoldersOf(environment: string): string[] {
  const versions = namesIn(`${environment}/lib`).filter((name) => /^(python|pypy)/.test(name));
  const parents = ["Lib", ...versions.map((name) => `lib/${name}`)];
  return parents.flatMap((parent) => ["site", "dist"].map((kind) => `${environment}/${parent}/${kind}-packages`));
}
