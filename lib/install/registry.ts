// The list, in the home folder, of all that was installed elsewhere. `uninstall` works from it.

import { exists } from "../disk.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../store/files.ts";
import { type Installed, InstallsSchema } from "../store/formats/tracked_record.ts";
import { StateFolder } from "../store/state_folder.ts";
import { shellWord } from "../wording.ts";

export function readInstalled(home: string): Installed[] {
  const path = `${home}/installed.json`;
  const hint = `Run "rm ${shellWord(path)}", then "rereview setup", and "rereview enable" in each repository`;
  return exists(path)
    ? readRecord(path, InstallsSchema, { what: "list of installed files", kind: "broken", hint }).installed
    : [];
}

async function update(home: string, change: (installed: Installed[]) => Installed[]): Promise<void> {
  Deno.mkdirSync(home, PRIVATE_FOLDER);
  await new StateFolder(home).locked(() => {
    writeAtomically(`${home}/installed.json`, formatJson({ schema: 1, installed: change(readInstalled(home)) }));
  });
}

/** Call this before writing the file, so that not even a kill leaves one that `uninstall` cannot find. */
export function register(home: string, entry: Installed): Promise<void> {
  return update(home, (installed) => {
    // A file that rereview created is still its own when it is installed again.
    const wasCreated = installed.some(({ path, created }) => path === entry.path && created);
    const others = installed.filter(({ path }) => path !== entry.path);
    return [...others, wasCreated ? { ...entry, created: true } : entry];
  });
}

export function unregister(home: string, path: string): Promise<void> {
  return update(home, (installed) => installed.filter((entry) => entry.path !== path));
}
