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

/** Called before the file is written, so that not even a kill leaves one that `uninstall` cannot find. */
export function register(home: string, entry: Installed): Promise<void> {
  return update(home, (installed) => [
    ...installed.filter(({ path }) => path !== entry.path),
    { ...entry, ...installed.some(({ path, created }) => path === entry.path && created) && { created: true } },
  ]);
}

export function unregister(home: string, path: string): Promise<void> {
  return update(home, (installed) => installed.filter((entry) => entry.path !== path));
}
