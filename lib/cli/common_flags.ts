// The flags that several commands take, and what they ask of the library.

import { resolve } from "pathe";
import { Failure } from "../failure.ts";
import type { ConfigRequest } from "../store/formats/loop.ts";
import type { ChangeRequest } from "../snapshot/observe.ts";
import { Workspace } from "../snapshot/workspace.ts";
import { shellWord } from "../wording.ts";
import { choice, repeated, text, toggle, type Values } from "./command.ts";
import type { Session } from "./session.ts";

export const JSON_FLAG = { json: toggle("Print JSON") };
export const OUTPUT_FLAGS = {
  ...JSON_FLAG,
  format: choice(["text", "json"], "Default: text on a terminal, JSON in a pipe"),
};
export const REPO_FLAG = { repo: text("DIR", "A folder inside the repository (default: here)") };
export const STATE_FLAGS = {
  ...REPO_FLAG,
  "cache-dir": text("DIR", "Keep the loop's state here, relative to the root"),
};

export const CONFIG_FLAGS = {
  config: text("FILE", "The config, relative to the root (default: rereview.jsonc)"),
  "rule-file": repeated("FILE", "A rule file besides the config's"),
  "no-local-override": toggle("Ignore .review-fix-loop.local.json"),
};

export const CHANGE_FLAGS = {
  mode: text("MODE", "A mode from the config, such as normal_loop or large_merge"),
  base: text("REV", "Measure the change from the merge base with REV"),
  ...CONFIG_FLAGS,
  ...STATE_FLAGS,
};

export const CONTENT_FLAGS = {
  rev: text("REV", "A commit, a branch, A..B or REV^!, in place of the worktree"),
  staged: toggle("The index in place of the worktree"),
};

export const GATES_FLAG = { gates: toggle("Run the gates' commands on a revision that no local branch contains") };

export function refuseBoth<F extends object>(flags: F, one: keyof F & string, other: keyof F & string): void {
  if (!flags[one] || !flags[other]) return;
  throw new Failure("usage", `--${one} and --${other} exclude each other`, "Give one of them");
}

export function configRequest(flags: Values<typeof CONFIG_FLAGS>): ConfigRequest {
  return { path: flags.config, ruleFiles: flags["rule-file"] ?? [], noLocalOverride: flags["no-local-override"] };
}

export function changeRequest({ env }: Session, flags: Values<typeof CHANGE_FLAGS>): ChangeRequest {
  const targetBranch = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || undefined;
  return { config: configRequest(flags), mode: flags.mode, base: flags.base, targetBranch };
}

/** A query passes `readOnly`, so that nothing in the home or the repository is created or changed. */
export async function openWorkspace(
  session: Session,
  flags: Values<typeof STATE_FLAGS>,
  { readOnly = false } = {},
): Promise<Workspace> {
  const opened = await session.openRepository(flags.repo);
  const cacheDir = flags["cache-dir"] && resolve(opened.repository.root, flags["cache-dir"]);
  return await Workspace.open(opened, { home: session.home, cacheDir, readOnly });
}

/** The workspace that looks at what `--rev` or `--staged` names, or else at the worktree. */
export async function chosenWorkspace(
  session: Session,
  worktree: Workspace,
  flags: Values<typeof CHANGE_FLAGS> & Partial<Values<typeof CONTENT_FLAGS>>,
): Promise<Workspace> {
  if (flags.rev === undefined && !flags.staged) return worktree;
  const { workspaceFor } = await import("../snapshot/choose_subject.ts");
  return await workspaceFor(worktree, flags, changeRequest(session, flags));
}

/**
 * For a command whose loop remembers its base. HEAD~1 is resolved afresh each time that it is typed, so a next step that
 * repeated it would leave out the reviewed commit once its fix is committed.
 */
export function withoutMovingBase<F extends { base?: string; rev?: string; staged?: boolean }>(flags: F): F {
  const movesWithHead = /^(HEAD|@)|[~^]/.test(flags.base ?? "") && flags.rev === undefined && !flags.staged;
  return movesWithHead ? { ...flags, base: undefined } : flags;
}

/** The flags among `names` as they were given, for a next step that can be pasted. */
export function repeatFlags(
  flags: Readonly<Record<string, unknown>>,
  names = Object.keys({ ...CONTENT_FLAGS, ...CHANGE_FLAGS }),
): string {
  let words = "";
  for (const name of names) {
    for (const value of [flags[name]].flat()) {
      if (value === true) words += ` --${name}`;
      else if (typeof value === "string") words += ` --${name} ${shellWord(value)}`;
    }
  }
  return words;
}

/** A stored next step names no folder, so the flags that lead to this state are added as it is shown. */
export function nextHere(next: string, flags: object): string {
  return /rereview [^"]*("WHY")?$/.test(next) ? next + repeatFlags({ ...flags }, Object.keys(STATE_FLAGS)) : next;
}
