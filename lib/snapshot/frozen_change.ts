// Reads the index or a revision as a change. In it, a file's version "on disk" is the one that a checkout will hold.

import type { LoadedConfig } from "../config/load.ts";
import type { Mode } from "../config/mode.ts";
import { builtinOf } from "../config/schema.ts";
import { Failure } from "../failure.ts";
import { committedChanges, countCommits } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import { sameVersion } from "../git/version.ts";
import { SCOPES } from "../store/formats/content.ts";
import { someOf } from "../wording.ts";
import type { Base } from "./base.ts";
import { assembleChange, type LiveChange } from "./live_change.ts";

/** A mode's scopes pick among the stages of a worktree. Frozen content is always covered whole. */
function coveringAll(mode: Mode): Mode {
  return { ...mode, scopes: SCOPES };
}

export async function readRevision(
  repository: Repository,
  { commit, base }: { commit: string; base: Base },
  mode: Mode,
): Promise<LiveChange> {
  const [committed, commitCount] = await Promise.all([
    committedChanges(repository, base.commit, commit),
    countCommits(repository, base.commit, commit),
  ]);
  return await assembleChange(
    { base, committed, commitCount },
    { head: commit, dirty: [], warnings: [] },
    coveringAll(mode),
  );
}

/** The worktree's change, with the index in place of the files on disk. */
export function stagedPartOf({ base, head, commitCount, paths, mode }: LiveChange): Promise<LiveChange> {
  const states = [...paths.values()];
  const unmerged = states.filter(({ unmerged }) => unmerged).map(({ path }) => path);
  if (unmerged.length > 0) {
    throw new Failure(
      "usage",
      `The index has no single version of ${someOf(unmerged)}`,
      "Resolve the conflict, and run git add",
    );
  }
  const committed = states.filter(({ base, head }) => !sameVersion(base, head))
    .map(({ path, base, head }) => ({ path, from: base, to: head }));
  const dirty = states.filter(({ head, index }) => !sameVersion(head, index))
    .map(({ path, head, index }) => ({ path, head, index, disk: index }));
  return assembleChange({ base, committed, commitCount }, { head, dirty, warnings: [] }, coveringAll(mode));
}

/** For content in which nothing is staged or untracked, and where a gate must not drop out for that reason. */
export function withGatesOnAllScopes(config: LoadedConfig): LoadedConfig {
  const gates = config.values.gates.map((gate) =>
    builtinOf(gate) === "untracked-whitespace" ? gate : { ...gate, scope: "all" as const }
  );
  return { ...config, values: { ...config.values, gates } };
}
