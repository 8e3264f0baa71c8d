// The logs in the home. Hooks and detached analyses cannot print, so they report here.

import { inspectPath } from "../disk.ts";
import { MIB } from "../limits.ts";
import { PRIVATE_FOLDER } from "../store/files.ts";

/** Adds a line to `logs/NAME.log`, which is kept small. Where that fails too, there is nobody left to tell. */
export function log(home: string, name: "hooks" | "analysis" | "guard", text: string): void {
  const path = `${home}/logs/${name}.log`;
  try {
    Deno.mkdirSync(`${home}/logs`, PRIVATE_FOLDER);
    if ((inspectPath(path)?.size ?? 0) > MIB) Deno.renameSync(path, `${path}.old`);
    const oneLine = JSON.stringify(text).slice(1, -1);
    Deno.writeTextFileSync(path, `${new Date().toISOString()} ${oneLine}\n`, { append: true, mode: 0o600 });
  } catch {
    return;
  }
}
