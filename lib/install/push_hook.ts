// Installs the pre-push hook, for `init --hook pre-push`. The hook itself gets a few lines that name no path, so a team
// can share them. They run a launcher in the git folder, which only the person who installed it has.

import { dirname } from "pathe";
import { exists, namesIn, pathInside, remove, textOf } from "../disk.ts";
import { commonDir, type Repository } from "../git/repository.ts";
import { replaceUsersFile } from "../store/files.ts";
import { posixWord } from "../wording.ts";
import { type Addition, type HookPlace, hookPlace, installGitHook, removeGitHook } from "./git_hook.ts";
import { findLefthook, type Lefthook, LOCAL_CONFIG, SCRIPT_FILE, takesLocalConfig } from "./lefthook.ts";
import { register } from "./registry.ts";

const LAUNCHER_FILE = "rereview-pre-push";
const LAUNCHER = `"$(git rev-parse --git-common-dir)/${LAUNCHER_FILE}"`;

/** A shell script, a YAML file and a list of ignored files all take these marks as comments. */
function marked(...lines: string[]): string {
  return ["# rereview pre-push: begin", ...lines, "# rereview pre-push: end"].join("\n");
}
const MARKED = /^# rereview pre-push: begin\r?\n[^]*?^# rereview pre-push: end\r?\n?/m;

const PRE_PUSH: Addition = {
  kind: "pre-push",
  pattern: MARKED,
  text: marked(
    '# This does nothing until you run "rereview init --hook pre-push".',
    `rereview_launcher=${LAUNCHER}`,
    'if [ -f "$rereview_launcher" ]; then',
    "  rereview_refs=$(cat)",
    `  printf '%s\\n' "$rereview_refs" | sh "$rereview_launcher" "$@" || exit`,
    "  # The rest of the hook reads the refs too.",
    '  [ -z "$rereview_refs" ] || exec <<END',
    "$rereview_refs",
    "END",
    "fi",
  ),
};

export interface PushHook {
  /** The file that calls rereview. Null when the hook was not ours to edit. */
  hook: string | null;
  warnings: string[];
}

/** `self` is the command line that starts this program. */
export async function installPushHook(
  home: string,
  repository: Repository,
  self: readonly string[],
): Promise<PushHook> {
  await writeMarked(home, `${commonDir(repository)}/${LAUNCHER_FILE}`, launcherLines(home, self));
  const place = await hookPlace(repository, "pre-push");
  const lefthook = place.where === "git" ? findLefthook(repository.root) : undefined;
  const warnings: string[] = [];
  if (lefthook) {
    const isConfigured = await addToLefthook(home, repository, lefthook);
    if (isConfigured && /\blefthook\b/.test(textOf(place.entry))) {
      return { hook: `${repository.root}/${lefthook.localConfig}`, warnings };
    }
    if (!isConfigured) warnings.push(describeUneditedLefthook(lefthook));
  }
  const wasThere = MARKED.test(textOf(place.script));
  if (!await installGitHook(home, place, PRE_PUSH)) return { hook: null, warnings: [describeUneditedHook(place)] };
  if (place.where === "worktree" && !wasThere) {
    const file = pathInside(repository.root, place.script);
    warnings.push(
      `Edited ${file}, which is in the worktree. You can commit it: it does nothing for anyone who has not run this command`,
    );
  }
  return { hook: place.script, warnings };
}

function launcherLines(home: string, self: readonly string[]): string[] {
  const areThere = self.filter((word) => exists(word)).map((path) => `[ -e ${posixWord(path)} ]`);
  const moved = 'rereview has moved. Run "rereview init --hook pre-push" again, or push with --no-verify';
  return [
    `${[...areThere, "true"].join(" && ")} || { echo ${posixWord(moved)} >&2; exit 1; }`,
    `[ -n "\${REREVIEW_HOME:-}" ] || export REREVIEW_HOME=${posixWord(home)}`,
    `DENO_NO_UPDATE_CHECK=1 exec ${self.map(posixWord).join(" ")} pre-push -- "$1"`,
  ];
}

/** Lefthook writes its hooks anew on every install, so only its config lasts. Returns false if that is not ours to edit. */
async function addToLefthook(home: string, repository: Repository, { localConfig }: Lefthook): Promise<boolean> {
  const { root } = repository;
  // Without this, both files would be part of the change under review.
  await writeMarked(home, `${commonDir(repository)}/info/exclude`, [`/${localConfig}`, `/${SCRIPT_FILE}`]);
  await writeMarked(home, `${root}/${SCRIPT_FILE}`, [`exec sh ${LAUNCHER} "$@"`]);
  const path = `${root}/${localConfig}`;
  if (!await takesLocalConfig(path, textOf(path).replace(MARKED, ""))) return false;
  await writeMarked(home, path, LOCAL_CONFIG);
  return true;
}

/** Puts the lines at the end of a file, in place of those that an earlier run put there. */
async function writeMarked(home: string, path: string, lines: readonly string[]): Promise<void> {
  await register(home, { kind: PRE_PUSH.kind, path, created: !exists(path) });
  const rest = textOf(path).replace(MARKED, "");
  const lineEnd = rest === "" || rest.endsWith("\n") ? "" : "\n";
  replaceUsersFile(path, `${rest}${lineEnd}${marked(...lines)}\n`);
}

function describeUneditedLefthook({ localConfig }: Lefthook): string {
  return `${localConfig} is left alone, so "lefthook install" will take the hook out again. To keep it, add this script to its pre-push hook: "rereview.sh": { "runner": "sh", "use_stdin": true }`;
}

function describeUneditedHook({ script, where }: HookPlace): string {
  const why = where === "outside" ? "other repositories may share it" : "it is not a plain shell script";
  return `${script} is left alone, because ${why}, so pushes are not verified yet. Have it run this, with git's standard input: [ ! -f ${LAUNCHER} ] || sh ${LAUNCHER} "$@" || exit`;
}

export async function removePushHook(home: string, path: string): Promise<void> {
  // "lefthook install" renames a hook that is in its way.
  const renamed = `${path}.old`;
  if (textOf(renamed) === `#!/bin/sh\n${PRE_PUSH.text}\n`) remove(renamed);
  else await removeGitHook(home, renamed, PRE_PUSH);
  await removeGitHook(home, path, PRE_PUSH);
  if (!path.endsWith(SCRIPT_FILE)) return;
  for (const folder of [dirname(path), dirname(dirname(path))]) {
    if (namesIn(folder).length === 0) remove(folder);
  }
}
