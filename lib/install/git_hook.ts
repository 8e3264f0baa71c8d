// Adds rereview's line to a repository's post-commit hook, and takes it out. The user's own hook keeps working.

import { basename, dirname } from "pathe";
import { exists, inspectPath, isFile, namesIn, pathInside, realPath, remove } from "../disk.ts";
import { hooksFolder } from "../git/local_config.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { replaceUsersFile } from "../store/files.ts";
import { IF_ENABLED, PROBE } from "./launcher.ts";
import { readInstalled, register, unregister } from "./registry.ts";

/** The line names no path, reads no input and cannot fail, so it is harmless in a hook that a team shares. */
export const HOOK_LINE =
  `${IF_ENABLED} && sh "$(git config rereview.hook)" commit </dev/null >/dev/null 2>&1 || true; [ -z "\${${PROBE}:-}" ] || exit 0 # rereview`;

const OWN_LINE = /^git config --bool --get rereview\.enabled .*\r?\n?/m;
const SHELL = /^#!.*\b(ba|da|z|k)?sh\b/;
const SHEBANG = "#!/bin/sh\n";

/**
 * Where a hook goes that cannot take our line. It is beside the hooks folder, so that the hook keeps its name, and a
 * relative link its meaning.
 */
function asidePath(hook: string): string {
  return `${dirname(hook)}.before-rereview/post-commit`;
}
const RUN_ASIDE = 'hook="$(dirname "$0").before-rereview/post-commit"\n[ ! -x "$hook" ] || exec "$hook" "$@"\n';

export interface HookPlace {
  /** What git runs. */
  entry: string;
  /** Where our line belongs. Husky makes its own folder anew on every install. */
  script: string;
  /** `outside`: other repositories share it. */
  where: "git" | "worktree" | "outside";
}

export async function hookPlace(repository: Repository): Promise<HookPlace> {
  const named = await hooksFolder(repository);
  const folder = realPath(named) ?? named;
  const isIn = (parent: string) => pathInside(realPath(parent) ?? parent, folder) !== undefined;
  const isHusky = basename(folder) === "_" && basename(dirname(folder)) === ".husky";
  let where: HookPlace["where"] = "outside";
  if (isIn(commonDir(repository))) where = "git";
  else if (isIn(repository.root)) where = "worktree";
  return { entry: `${folder}/post-commit`, script: `${isHusky ? dirname(folder) : folder}/post-commit`, where };
}

function textOf(path: string): string {
  return isFile(path) ? Deno.readTextFileSync(path) : "";
}

export function hasHookLine(script: string): boolean {
  return OWN_LINE.test(textOf(script));
}

/** True when nothing of the user's runs before our line, so that a probe starts none of their commands. */
export function startsWithHookLine(script: string): boolean {
  return textOf(script).replace(/^#!.*\n/, "").startsWith(HOOK_LINE);
}

/** Returns false when the hook is not ours to edit. */
export async function installGitHook(home: string, place: HookPlace): Promise<boolean> {
  const { script, where } = place;
  if (hasHookLine(script)) {
    if (where === "git") await register(home, { kind: "git-hook", path: script });
    return true;
  }
  if (where === "outside") return false;
  const info = inspectPath(script);
  const text = textOf(script);
  const movesAside = info !== undefined && !canTakeLine(place, info, text);
  if (movesAside && (where !== "git" || exists(asidePath(script)))) return false;

  await register(home, { kind: "git-hook", path: script, created: !info });
  let edited = `${SHEBANG}${HOOK_LINE}\n`;
  if (movesAside) {
    Deno.mkdirSync(dirname(asidePath(script)), { recursive: true });
    Deno.renameSync(script, asidePath(script));
    edited += RUN_ASIDE;
  } else if (info) edited = withHookLine(text);
  replaceUsersFile(script, edited, 0o755);
  return true;
}

/** Whether the user's hook is a plain shell script that gets run. */
function canTakeLine({ entry, script }: HookPlace, info: Deno.FileInfo, text: string): boolean {
  const isExecutable = Deno.build.os === "windows" || ((info.mode ?? 0) & 0o100) !== 0;
  // Husky runs its scripts whatever their mode.
  const isRun = script !== entry || isExecutable;
  const isShell = SHELL.test(text) || !text.startsWith("#!");
  const isBinary = /[\0\ufffd]/.test(text);
  return info.isFile && isRun && isShell && !isBinary;
}

/** The line goes first, since a hook may end in `exit` or `exec`. */
function withHookLine(text: string): string {
  const shebang = /^#!.*\n?/.exec(text)?.[0];
  if (!shebang) return `${HOOK_LINE}\n${text}`;
  return `${shebang.trimEnd()}\n${HOOK_LINE}\n${text.slice(shebang.length)}`;
}

export async function removeGitHook(home: string, script: string): Promise<void> {
  const rest = textOf(script).replace(OWN_LINE, "");
  const aside = asidePath(script);
  if (rest === SHEBANG + RUN_ASIDE && exists(aside)) {
    Deno.renameSync(aside, script);
    if (namesIn(dirname(aside)).length === 0) remove(dirname(aside));
  } else if (rest === SHEBANG && readInstalled(home).some(({ path, created }) => path === script && created)) {
    remove(script);
  } else if (hasHookLine(script)) {
    replaceUsersFile(script, rest);
  }
  await unregister(home, script);
}
