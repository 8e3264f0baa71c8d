import { Folder } from "./sandbox.ts";

/** A home's state is keyed by each worktree's path, so a stored one is made and opened at this one. */
export const PLACE = "/tmp/rereview-release-fixture";

/** Empties the place, and holds it against other test runs until the result is disposed of. */
export function claimPlace(box) {
  const lock = Deno.openSync(`${PLACE}.lock`, { create: true, write: true });
  lock.lockSync(true);
  box.at(".").sh(`rm -rf ${PLACE}; mkdir ${PLACE}`);
  Object.assign(box.env, { REREVIEW_HOME: `${PLACE}/home`, REREVIEW_NO_AI: "true" });
  return {
    repo: new Folder(box, `${PLACE}/repo`),
    [Symbol.dispose]() {
      Deno.removeSync(PLACE, { recursive: true });
      lock.close();
    },
  };
}
