// Where an agent runs when it needs no repository. Agents take settings and instructions from the folder that they run
// in and from those above it, so none of these may be a worktree.

import { dirname } from "pathe";
import { exists, realPath, remove } from "../disk.ts";
import { PRIVATE_FOLDER } from "../store/files.ts";

export interface EmptyFolder extends Disposable {
  path: string;
}

/** The home's is used where it can be, since Gemini keeps a note of every folder in which it has run. */
export function openEmptyFolder(home: string | undefined): EmptyFolder {
  const realHome = home && realPath(home);
  if (realHome && !isInWorktree(realHome)) {
    try {
      Deno.mkdirSync(`${realHome}/empty`, PRIVATE_FOLDER);
      return { path: `${realHome}/empty`, [Symbol.dispose]() {} };
    } catch {
      // A home that cannot be written is no reason to give up the call.
    }
  }
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rereview-empty-" }));
  return { path, [Symbol.dispose]: () => remove(path) };
}

function isInWorktree(folder: string): boolean {
  return exists(`${folder}/.git`) || (dirname(folder) !== folder && isInWorktree(dirname(folder)));
}
