// Finds the repository that holds a folder, and sets git up so that no setting or variable can hide a change in it.

import { dirname, resolve } from "pathe";
import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import { type Environment, ON_WINDOWS } from "../process/find_program.ts";
import { shellWord } from "../wording.ts";
import { Git, gitFailure } from "./git.ts";
import { decodeNames } from "./names.ts";

export interface Repository {
  root: string;
  gitDir: string;
  objectsDir: string;
  objectFormat: string;
  shallow: boolean;
  /** Null before the first commit. */
  head: string | null;
  /** The checked-out branch, or the one being rebased. Null when detached. */
  branch: string | null;
  /** Runs at the root, with the settings that could hide a change switched off. */
  git: Git;
  /** The variables that lead git to this repository and index, where its folder alone does not. */
  location: Environment;
  /** The caller's environment without git's per-repository variables: what the user's programs get. */
  programEnv: Environment;
}

const LOCATION_VARIABLE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|INDEX_FILE)$/;
const DISTORTING_VARIABLE = /^GIT_(CONFIG|PREFIX|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|\w+_PATHSPECS)$/;
const LOADER_VARIABLE = /^(LD|DYLD)_/;

const READ_ONLY_ENV: Environment = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_TERMINAL_PROMPT: "0",
  // Unreadable paths are recognised by git's English warnings.
  LANGUAGE: "en",
};

/** In a setting, Git for Windows up to 2.40 takes `/dev/null` for a path inside its own folder. */
const NO_FILE = ON_WINDOWS ? "nul" : "/dev/null";

const TRUTHFUL_SETTINGS = [
  "core.fsmonitor=",
  "core.untrackedCache=false",
  "core.trustctime=true",
  "core.checkStat=default",
  `core.hooksPath=${NO_FILE}`,
  `diff.orderFile=${NO_FILE}`,
  "sparse.expectFilesOutsideOfPatterns=false",
];

const PATH_QUERIES = [["--show-toplevel"], ["--absolute-git-dir"], ["--path-format=absolute", "--git-path", "objects"]];

export class OutsideGit extends Failure {}

export interface OpenOptions {
  env: Environment;
  /** The user named this folder, so it wins over a `GIT_DIR` inherited from a hook. */
  named?: boolean;
}

/** Finds the worktree that holds `folder`. */
export async function openRepository(folder: string, { env, named = false }: OpenOptions): Promise<Repository> {
  const gitEnv = environmentForGit(env);
  let found = await describe(new Git(folder, gitEnv));
  let location: Environment = {};
  const folderWins = named && !("error" in found);
  if (env.GIT_DIR && !folderWins) {
    // A hook's GIT_DIR makes git take any current folder for the root, so plain discovery wins where both agree.
    const inherited = pick(env, (name) => LOCATION_VARIABLE.test(name) && name !== "GIT_INDEX_FILE");
    const fromVariables = await describe(new Git(folder, { ...gitEnv, ...inherited }));
    if (!("error" in fromVariables) && ("error" in found || fromVariables.gitDir !== found.gitDir)) {
      found = fromVariables;
      location = { ...inherited, GIT_DIR: found.gitDir, GIT_WORK_TREE: found.root };
    }
  }
  if ("error" in found) throw notAWorktree(folder, found.error);

  const { localVariables, ...facts } = found;
  const index = env.GIT_INDEX_FILE && resolve(facts.root, env.GIT_INDEX_FILE);
  if (index && !belongsToAnother(index, facts.gitDir)) location = { ...location, GIT_INDEX_FILE: index };
  const git = new Git(facts.root, { ...gitEnv, ...location }, TRUTHFUL_SETTINGS);
  return {
    ...facts,
    branch: facts.branch ?? (facts.head ? branchBeingRebased(facts.gitDir) : await checkedOutBranch(git)),
    git,
    location,
    // git counts GIT_CONFIG_COUNT as local, but CI systems pass `safe.directory` and credentials through it.
    programEnv: pick(env, (name) => name === "GIT_CONFIG_COUNT" || !localVariables.includes(name)),
  };
}

/** Git as a repository rooted at `root` will run it, unless the environment leads elsewhere. */
export function presumedGit(root: string, env: Environment): Git | undefined {
  if (Object.keys(env).some((name) => LOCATION_VARIABLE.test(name))) return undefined;
  return new Git(root, environmentForGit(env), TRUTHFUL_SETTINGS);
}

function environmentForGit(env: Environment): Environment {
  // Under --allow-run=git, Deno refuses to start a child that has a loader variable.
  const scoped = Deno.permissions.querySync({ name: "run" }).state !== "granted";
  const wanted = (name: string) =>
    !LOCATION_VARIABLE.test(name) && !DISTORTING_VARIABLE.test(name) && !(scoped && LOADER_VARIABLE.test(name));
  return { ...pick(env, wanted), ...READ_ONLY_ENV };
}

export function indexPathOf({ location, gitDir }: Repository): string {
  return location.GIT_INDEX_FILE ?? `${gitDir}/index`;
}

/** The git folder that all of a repository's worktrees share. */
export function commonDir({ objectsDir }: Repository): string {
  return dirname(objectsDir);
}

/** Any worktree that is left of the repository whose shared git folder is `common`. */
export async function openAnyWorktree(common: string, env: Environment): Promise<Repository | undefined> {
  if (!exists(common)) return undefined;
  const listed = await new Git(common, environmentForGit(env)).answer(["worktree", "list", "--porcelain"]) ?? "";
  const root = [...listed.matchAll(/^worktree (.*)$/gm)].find(([, root]) => exists(`${root}/.git`))?.[1];
  return root ? await openRepository(root, { env, named: true }) : undefined;
}

export function pick(env: Environment, wanted: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => wanted(name)));
}

type Facts = Omit<Repository, "git" | "location" | "programEnv"> & { localVariables: string[] };

/** Asks git for all the facts in one call, since every command waits for it. */
async function describe(git: Git): Promise<Facts | { error: string }> {
  const { code, stdout, stderr } = await git.attempt([
    "rev-parse",
    ...PATH_QUERIES.flat(),
    ...["--show-object-format", "--is-shallow-repository", "--local-env-vars"],
    ...["--revs-only", "HEAD", "--symbolic-full-name", "HEAD"],
  ]);
  if (code !== 0) return { error: stderr };
  const lines = decodeNames(stdout).trimEnd().split("\n");
  // The paths come first, then the object format, and then "true" or "false" for a shallow clone.
  const pathLines = lines.findLastIndex((line) => line === "true" || line === "false") - 1;
  const [objectFormat = "", shallow, ...rest] = lines.slice(pathLines);
  // A line break inside a path makes the combined answer ambiguous.
  const [root, gitDir, objectsDir] = pathLines === PATH_QUERIES.length
    ? lines
    : await Promise.all(PATH_QUERIES.map((query) => git.answer(["rev-parse", ...query])));
  if (!root || !gitDir || !objectsDir) return { error: "not a git repository" };
  const [head = null, ref] = rest.filter((line) => !line.startsWith("GIT_"));
  return {
    root,
    gitDir,
    objectsDir,
    objectFormat,
    shallow: shallow === "true",
    head,
    branch: branchName(ref),
    localVariables: rest.filter((line) => line.startsWith("GIT_")),
  };
}

function notAWorktree(folder: string, stderr: string): Failure {
  if (stderr.includes("work tree")) {
    return new Failure(
      "usage",
      `${folder} is a git folder, not a worktree`,
      "Run this among the checked-out files, or use --repo FOLDER",
    );
  }
  if (!stderr.includes("not a git repository")) return gitFailure(["rev-parse"], stderr);
  const hint = `Run this inside a repository, use --repo FOLDER, or make one with: git init ${shellWord(folder)}`;
  return new OutsideGit("usage", `${folder} is not inside a git worktree`, hint);
}

/** A hook in another repository passes its own index on, which says nothing about this one. */
function belongsToAnother(indexFile: string, gitDir: string): boolean {
  try {
    const folder = Deno.realPathSync(dirname(indexFile));
    return folder !== Deno.realPathSync(gitDir) && Deno.statSync(`${folder}/HEAD`).isFile;
  } catch {
    return false;
  }
}

function branchName(ref: string | null | undefined): string | null {
  return ref?.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : null;
}

/** The branch as it is now, which the user may have switched since the repository was opened. */
export async function currentBranch({ git, gitDir }: Repository): Promise<string | null> {
  return await checkedOutBranch(git) ?? branchBeingRebased(gitDir);
}

async function checkedOutBranch(git: Git): Promise<string | null> {
  return branchName(await git.answer(["symbolic-ref", "--quiet", "HEAD"]));
}

function branchBeingRebased(gitDir: string): string | null {
  const folder = [...Deno.readDirSync(gitDir)].find(({ name }) => name === "rebase-merge" || name === "rebase-apply");
  try {
    return folder ? branchName(Deno.readTextFileSync(`${gitDir}/${folder.name}/head-name`).trim()) : null;
  } catch {
    return null;
  }
}

/** Git's version line. Throws when git is missing or too old. */
export async function gitVersion(env: Environment): Promise<string> {
  const line = (await new Git(".", environmentForGit(env)).text(["version"])).trim();
  const [major = 0, minor = 0] = line.match(/\d+/g)?.map(Number) ?? [];
  const isTooOld = major < 2 || (major === 2 && minor < 32);
  if (isTooOld) throw new Failure("broken", `${line} is too old`, "Install git 2.32 or later");
  return line;
}
