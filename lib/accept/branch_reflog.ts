// Tells from a branch's reflog whether it is the branch that an acceptance knows, or another under the same name.

import type { Repository } from "../git/repository.ts";
import type { Acceptance } from "../store/formats/acceptance.ts";

interface ReflogEntry {
  commit: string;
  /** Seconds since 1970. */
  at: number;
  action: string;
}

/** Newest first. Deleting a branch deletes its reflog. */
async function reflogOf({ git }: Repository, branch: string): Promise<ReflogEntry[]> {
  const options = ["--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs"];
  const { stdout } = await git.attempt(["log", ...options, `refs/heads/${branch}`, "--"]);
  const rows = new TextDecoder().decode(stdout).matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm);
  return [...rows].map(([, commit = "", at, action = ""]) => ({ commit, at: Number(at), action }));
}

/** Whether the branch got its name after the acceptance was last worked on. With no reflog, it counts as the same. */
export async function isNameReused(repository: Repository, state: Acceptance, branch: string): Promise<boolean> {
  const entries = await reflogOf(repository, branch);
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
  return (await reflogOf(repository, branch)).some(({ action }) =>
    action.includes(`renamed refs/heads/${oldName} to `)
  );
}
