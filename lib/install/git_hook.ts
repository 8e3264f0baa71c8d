// Adds rereview's lines to one of a repository's git hooks, and takes them out. The user's own hook keeps working.

import { basename, dirname } from "pathe";
import { exists, inspectPath, namesIn, pathInside, realPath, remove, textOf } from "../disk.ts";
import { hooksFolder } from "../git/local_config.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { replaceUsersFile } from "../store/files.ts";
import type { Installed } from "../store/formats/tracked_record.ts";
import { IF_ENABLED, PROBE } from "./launcher.ts";
import { readInstalled, register, unregister } from "./registry.ts";

/** The line names no path, reads no input and cannot fail, so it is harmless in a hook that a team shares. */
export const HOOK_LINE =
  `${IF_ENABLED} && sh "$(git config rereview.hook)" commit </dev/null >/dev/null 2>&1 || true; [ -z "\${${PROBE}:-}" ] || exit 0 # rereview`;

/** What rereview adds to a hook. */
export interface Addition {
  /** What `uninstall` lists it as. */
  kind: Installed["kind"];
  text: string;
  /** Finds the text again, also as another release wrote it. */
  pattern: RegExp;
}

const POST_COMMIT: Addition = {
  kind: "git-hook",
  text: HOOK_LINE,
  pattern: /^git config --bool --get rereview\.enabled .*\r?\n?/m,
};

const SHELL = /^#!.*\b(ba|da|z|k)?sh\b/;
const SHEBANG = "#!/bin/sh\n";

/**
 * Where a hook goes that cannot take our line. It is beside the hooks folder, so that the hook keeps its name, and a
 * relative link its meaning.
 */
function asidePath(hook: string): string {
  return `${dirname(hook)}.before-rereview/${basename(hook)}`;
}

function linesToRunAside(hook: string): string {
  return `hook="$(dirname "$0").before-rereview/${basename(hook)}"\n[ ! -x "$hook" ] || exec "$hook" "$@"\n`;
}

export interface HookPlace {
  /** What git runs. */
  entry: string;
  /** Where our line belongs. Husky makes its own folder anew on every install. */
  script: string;
  /** `outside`: other repositories share it. */
  where: "git" | "worktree" | "outside";
}

export async function hookPlace(repository: Repository, name = "post-commit"): Promise<HookPlace> {
  const named = await hooksFolder(repository);
  const folder = realPath(named) ?? named;
  const isIn = (parent: string) => pathInside(realPath(parent) ?? parent, folder) !== undefined;
  const isHusky = basename(folder) === "_" && basename(dirname(folder)) === ".husky";
  let where: HookPlace["where"] = "outside";
  if (isIn(commonDir(repository))) where = "git";
  else if (isIn(repository.root)) where = "worktree";
  return { entry: `${folder}/${name}`, script: `${isHusky ? dirname(folder) : folder}/${name}`, where };
}

export function hasHookLine(script: string): boolean {
  return POST_COMMIT.pattern.test(textOf(script));
}

/** True when nothing of the user's runs before our line, so that a probe starts none of their commands. */
export function startsWithHookLine(script: string): boolean {
  return textOf(script).replace(/^#!.*\n/, "").startsWith(HOOK_LINE);
}

/** Returns false when the hook is not ours to edit. */
export async function installGitHook(home: string, place: HookPlace, addition = POST_COMMIT): Promise<boolean> {
  const { script, where } = place;
  const { kind } = addition;
  if (addition.pattern.test(textOf(script))) {
    if (where === "git") await register(home, { kind, path: script });
    return true;
  }
  if (where === "outside") return false;
  const info = inspectPath(script);
  const text = textOf(script);
  const movesAside = info !== undefined && !canTakeLine(place, info, text);
  if (movesAside && (where !== "git" || exists(asidePath(script)))) return false;

  await register(home, { kind, path: script, created: !info });
  let edited = `${SHEBANG}${addition.text}\n`;
  if (movesAside) {
    Deno.mkdirSync(dirname(asidePath(script)), { recursive: true });
    Deno.renameSync(script, asidePath(script));
    edited += linesToRunAside(script);
  } else if (info) edited = withAddition(text, addition);
  replaceUsersFile(script, edited, 0o755);
  return true;
}

/** Whether there is a hook that can take our line where it is. */
export function isPlainScript(place: HookPlace): boolean {
  const info = inspectPath(place.script);
  return info !== undefined && canTakeLine(place, info, textOf(place.script));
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

/** The addition goes first, since a hook may end in `exit` or `exec`. */
function withAddition(text: string, addition: Addition): string {
  const shebang = /^#!.*\n?/.exec(text)?.[0];
  if (!shebang) return `${addition.text}\n${text}`;
  return `${shebang.trimEnd()}\n${addition.text}\n${text.slice(shebang.length)}`;
}

export async function removeGitHook(home: string, script: string, addition = POST_COMMIT): Promise<void> {
  const text = textOf(script);
  const rest = text.replace(addition.pattern, "");
  const wasCreated = readInstalled(home).some(({ path, created }) => path === script && created);
  const aside = asidePath(script);
  if (rest === SHEBANG + linesToRunAside(script) && exists(aside)) {
    Deno.renameSync(aside, script);
    if (namesIn(dirname(aside)).length === 0) remove(dirname(aside));
  } else if (wasCreated && (rest === SHEBANG || (rest === "" && text !== ""))) {
    remove(script);
  } else if (rest !== text) {
    replaceUsersFile(script, rest);
  }
  await unregister(home, script);
}
