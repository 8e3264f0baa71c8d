// How rereview's own refs are fetched and pushed: with the user's credentials, and with nothing else coming along.

import type { GitOptions } from "./git.ts";
import type { Repository } from "./repository.ts";

export const FETCH_FLAGS = [
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--no-auto-gc",
  "--refmap=",
];
export const PUSH_FLAGS = ["--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];

/** Other calls of git may never ask for a password. These may, as the user's own push would. */
export function asTheUser({ programEnv }: Repository): GitOptions {
  return { env: { GIT_TERMINAL_PROMPT: programEnv.GIT_TERMINAL_PROMPT ?? "1" } };
}
