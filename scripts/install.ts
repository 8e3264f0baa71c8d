// `deno task install`: installs the command `rereview` for this user.
// It copies the bundle and this Deno, so that neither the clone nor npx's cache is needed afterwards.

import { delimiter, join, resolve } from "node:path";
import { PERMISSIONS } from "../lib/cli/permissions.ts";
import { userHome } from "../lib/process/user_home.ts";
import { posixWord, windowsWord } from "../lib/wording.ts";
import { readOptions } from "./options.ts";

const onWindows = Deno.build.os === "windows";

function chooseFolders(path: readonly string[]): { bin: string; own: string } {
  const under = (root: string) => ({ bin: join(root, "bin"), own: join(root, "share", "rereview") });
  const named = readOptions(["root"], "deno task install [--root FOLDER]").root ?? Deno.env.get("DENO_INSTALL_ROOT");
  // A task runs in the clone, wherever it was typed.
  if (named) return under(resolve(Deno.env.get("INIT_CWD") ?? ".", named));
  const home = userHome(Deno.env.toObject());
  if (!home) throw new Error("There is no home folder");
  const usual = under(join(home, ".local"));
  const onPath = [usual.bin, join(home, ".deno", "bin"), join(home, "bin")].find((bin) => path.includes(bin));
  return { ...usual, bin: onPath ?? usual.bin };
}

/** It renames a draft into place, since a hook may be running the old file. */
function replace(path: string, write: (draft: string) => void): void {
  write(`${path}.new`);
  Deno.renameSync(`${path}.new`, path);
}

function install(): void {
  const path = (Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean).map((folder) => resolve(folder));
  const { bin, own } = chooseFolders(path);
  for (const folder of [bin, own]) Deno.mkdirSync(folder, { recursive: true });
  // As .mjs it is a module even below a package.json that says otherwise.
  const bundle = join(own, "rereview.mjs");
  const deno = join(own, onWindows ? "deno.exe" : "deno");
  replace(deno, (draft) => Deno.copyFileSync(Deno.execPath(), draft));
  replace(bundle, (draft) => Deno.copyFileSync(new URL("../dist/rereview.js", import.meta.url), draft));
  const argv = [deno, "run", "--no-config", ...PERMISSIONS, bundle];
  const script = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${argv.map(posixWord).join(" ")} "$@"\n`;
  replace(join(bin, "rereview"), (draft) => Deno.writeTextFileSync(draft, script, { mode: 0o755 }));
  if (onWindows) {
    Deno.writeTextFileSync(
      join(bin, "rereview.cmd"),
      `@${argv.map((word) => `"${word}"`).join(" ")} %*\r\n`,
    );
  }

  console.log(`Installed ${join(bin, "rereview")}, with its files in ${own}`);
  const addToPath = onWindows
    ? `$env:Path = ${windowsWord(`${bin};`)} + $env:Path`
    : `export PATH=${posixWord(bin)}:"$PATH"`;
  console.log(path.includes(bin) ? "Next: rereview --help" : `Next: put it on the PATH, as with: ${addToPath}`);
}

try {
  install();
} catch (error) {
  console.error(
    `Cannot install: ${error instanceof Error ? error.message : error}\nNext: deno task install --root FOLDER`,
  );
  Deno.exit(4);
}
