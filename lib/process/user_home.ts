// Finds the user's home folder.

import { type Environment, ON_WINDOWS } from "./find_program.ts";

/** On Windows only some shells set `HOME`, and the agents go by `USERPROFILE`. Empty when there is none. */
export function userHome(env: Environment, onWindows = ON_WINDOWS): string {
  return (onWindows && env.USERPROFILE) || env.HOME || env.USERPROFILE || "";
}
