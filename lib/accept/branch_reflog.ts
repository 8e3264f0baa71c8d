// Tells from a branch's reflog whether it is the branch that an acceptance knows, or another under the same name, and
// which commits were made on it.

import type { Repository } from "../git/repository.ts";
import type { Acceptance } from "../store/formats/acceptance.ts";

interface ReflogEntry {
  commit: string;
  /** Seconds since 1970. */
  at: number;
  action: string;
}

/** Newest first. Deleting a branch deletes its reflog. */
async function reflogOf({ git }: Repository, ref: string): Promise<ReflogEntry[]> {
  const options = ["--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs"];
  const { stdout } = await git.attempt(["log", ...options, ref, "--"]);
  const rows = new TextDecoder().decode(stdout).matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm);
  return [...rows].map(([, commit = "", at, action = ""]) => ({ commit, at: Number(at), action }));
}

/** Whether the branch got its name after the acceptance was last worked on. With no reflog, it counts as the same. */
export async function isNameReused(repository: Repository, state: Acceptance, branch: string): Promise<boolean> {
  const entries = await reflogOf(repository, `refs/heads/${branch}`);
  const naming = entries.find(({ action }) => /^branch: (created from|renamed|copied) /i.test(action));
  const lastEvent = state.history.at(-1);
  if (!naming || !lastEvent) return false;
  const workedAt = Math.floor(Date.parse(lastEvent.at) / 1000);
  if (naming.at < workedAt) return false;
  if (naming.at > workedAt) return true;
  // A reflog counts whole seconds. Within one, the same branch is the one that has been at the acceptance's commit.
  return state.branch === branch && state.head !== null && !entries.some(({ commit }) => commit === state.head);
}

export async function wasRenamedFrom(repository: Repository, branch: string, oldName: string): Promise<boolean> {
  return (await reflogOf(repository, `refs/heads/${branch}`)).some(({ action }) =>
    action.includes(`renamed refs/heads/${oldName} to `)
  );
}

/** The commits that were written on `refs` from the time `at` on, apart from those that `commit` holds. */
export async function commitsMadeSince(
  repository: Repository,
  refs: readonly string[],
  { at, commit }: { at: string; commit: string },
): Promise<string[]> {
  const since = Math.floor(Date.parse(at) / 1000);
  const entries = (await Promise.all(refs.map((ref) => reflogOf(repository, ref)))).flat();
  const made = new Set(
    entries.filter((entry) => entry.at >= since && /^(commit|cherry-pick|revert|am)\b/.test(entry.action))
      .map((entry) => entry.commit),
  );
  if (made.size === 0) return [];
  const listed = await repository.git.text(["rev-list", "--stdin"], {
    stdin: `${[...made, `^${commit}`].join("\n")}\n`,
  });
  return listed.split("\n").filter((oid) => made.has(oid));
}
