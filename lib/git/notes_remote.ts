// Exchanges the notes with a remote. Many people push the one ref, so each push comes after a fetch and a merge.

import { Failure } from "../failure.ts";
import { gitFailure } from "./git.ts";
import { listRefs } from "./history.ts";
import { NOTES_REF } from "./notes.ts";
import { asTheUser, FETCH_FLAGS, PUSH_FLAGS } from "./remote.ts";
import type { Repository } from "./repository.ts";

const PUSH_ATTEMPTS = 8;
const PAUSE_MS = 150;

/** The remote that `git push` would choose for the branch, so that a fork's evidence goes to the fork. */
export async function usualPushRemote({ git, branch }: Repository): Promise<string | undefined> {
  const remotes = (await git.text(["remote"])).split("\n").filter(Boolean);
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const chosen = await Promise.all(keys.map((key) => git.answer(["config", "--get", key])));
  const named = chosen.find((name) => name && name !== ".");
  if (named) return named;
  return remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin");
}

/** `remote` is a name or a URL. `afterMerge` puts back whatever the remote's side of the merge has taken out. */
export async function pushNotes(
  repository: Repository,
  remote: string,
  afterMerge: () => Promise<unknown>,
): Promise<void> {
  const { git } = repository;
  const args = ["push", ...PUSH_FLAGS];
  let refusal: { at: string | undefined; stderr: string } | undefined;
  for (let attempt = 1; attempt <= PUSH_ATTEMPTS; attempt++) {
    const theirs = await mergeRemoteNotes(repository, remote, notPushed);
    // Only a race is worth another try, and after one the remote's ref has moved, or is locked by the winner.
    if (refusal && refusal.at === theirs && !/cannot lock ref/.test(refusal.stderr)) break;
    await afterMerge();
    const { code, stderr } = await git.attempt(
      [...args, "--", remote, `${NOTES_REF}:${NOTES_REF}`],
      asTheUser(repository),
    );
    if (code === 0) return;
    refusal = { at: theirs, stderr };
    await new Promise((wake) => setTimeout(wake, Math.random() * PAUSE_MS * attempt));
  }
  throw notPushed(args, refusal?.stderr ?? "");
}

/** Takes in what others have published where `remote`, a name or a URL, is pushed to. */
export async function fetchNotes(repository: Repository, remote: string): Promise<void> {
  await mergeRemoteNotes(repository, remote, gitFailure);
}

/** Returns the remote's commit, if it has the ref. */
async function mergeRemoteNotes(
  repository: Repository,
  remote: string,
  failure: (args: readonly string[], stderr: string) => Failure,
): Promise<string | undefined> {
  const { git } = repository;
  const source = await git.answer(["config", "--get", `remote.${remote}.pushurl`]) ?? remote;
  const scratch = `refs/rereview-fetched/${crypto.randomUUID()}`;
  // With a glob, a remote that has no notes yet is no error.
  const args = ["fetch", ...FETCH_FLAGS, "--", source, `+${NOTES_REF}*:${scratch}/notes*`];
  const { code, stderr } = await git.attempt(args, asTheUser(repository));
  const fetched = await listRefs(repository, [scratch]);
  try {
    if (code !== 0) throw failure(args, stderr);
    const theirs = fetched.find(({ name }) => name === `${scratch}/notes`)?.oid;
    if (theirs) {
      await git.run(["notes", "--ref", NOTES_REF, "merge", "--quiet", "--strategy", "cat_sort_uniq", theirs], {
        takesLock: true,
      });
    }
    return theirs;
  } finally {
    const stdin = fetched.map(({ name }) => `delete ${name}\n`).join("");
    if (stdin) await git.run(["update-ref", "--stdin"], { stdin, takesLock: true });
  }
}

function notPushed(args: readonly string[], stderr: string): Failure {
  const { message } = gitFailure(args, stderr);
  const hint = "Fix what git reports, or name another remote with --remote; then run: rereview publish";
  return new Failure("broken", `The note is written, but not pushed, because ${message}`, hint);
}
