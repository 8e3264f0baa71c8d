// The refusal for content that a partial clone, or Git LFS, has not fetched. It names the command that fetches it.

import { Failure } from "../failure.ts";
import { shellWord, someOf } from "../wording.ts";
import { remotesIn } from "./default_branch.ts";
import type { LiveChange } from "./live_change.ts";
import type { Workspace } from "./workspace.ts";

export interface MissingFile {
  path: string;
  inLfs: boolean;
}

/** More would make the command too long to read. */
const MOST_PATHS_NAMED = 10;

export async function missingContentFailure(
  workspace: Workspace,
  live: LiveChange,
  missing: readonly MissingFile[],
): Promise<Failure> {
  const pathsOf = (files: readonly MissingFile[]) => [...new Set(files.map(({ path }) => path))];
  const inLfs = pathsOf(missing.filter(({ inLfs }) => inLfs));
  const commands: string[] = [];
  if (missing.some(({ inLfs }) => !inLfs)) commands.push(fetchBlobsCommand(workspace, live));
  if (inLfs.length > 0) commands.push(fetchLfsCommand(await workspace.settings, live, inLfs));
  return new Failure(
    "broken",
    `This clone has not fetched all versions of ${someOf(pathsOf(missing))}, so the change cannot be shown. ` +
      'Fetch them, or list what needs no review under "generated" in the config',
    commands.join(" && "),
  );
}

/** Git has no command to fetch just these blobs, but a diff fetches all that it compares, in one request. */
function fetchBlobsCommand({ source }: Workspace, { base }: LiveChange): string {
  if (source.kind !== "revision") return `git diff --shortstat --cached ${base.commit?.slice(0, 12) ?? ""}`.trimEnd();
  const commit = source.commit.slice(0, 12);
  return base.commit ? `git diff --shortstat ${base.commit.slice(0, 12)} ${commit}` : `git show --shortstat ${commit}`;
}

function fetchLfsCommand(settings: ReadonlyMap<string, string>, live: LiveChange, paths: readonly string[]): string {
  const remotes = remotesIn(settings);
  const remote = remotes.includes("origin") ? "origin" : remotes[0] ?? "origin";
  const commits = new Set([live.base.commit, live.head].flatMap((commit) => commit?.slice(0, 12) ?? []));
  // LFS reads these as patterns, with commas between them. Both flags override what the user's settings leave out.
  const canBeNamed = paths.length <= MOST_PATHS_NAMED && paths.every((path) => /^[\w./@+-]+$/.test(path));
  const filter = `--include=${canBeNamed ? paths.join(",") : ""} --exclude=`;
  return `git lfs fetch ${filter} ${shellWord(remote)} ${[...commits].join(" ")}`;
}
