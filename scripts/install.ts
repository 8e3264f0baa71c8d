// Usage: deno task install [--root FOLDER]
// It copies the bundle and this Deno, so that neither the clone nor npx's cache is needed afterwards.

import { delimiter, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PERMISSIONS } from "../lib/cli/permissions.ts";
import { shellWord } from "../lib/wording.ts";

const onWindows = Deno.build.os === "windows";

function chooseRoot(path: readonly string[]): string {
  const named = parseArgs({ options: { root: { type: "string" } } }).values.root ?? Deno.env.get("DENO_INSTALL_ROOT");
  // A task runs in the clone, wherever it was typed.
  if (named) return resolve(Deno.env.get("INIT_CWD") ?? ".", named);
  const home = Deno.env.get("HOME") ?? Deno.env.get("USERPROFILE");
  if (!home) throw new Error("There is no home folder");
  const usual = [join(home, ".local"), join(home, ".deno")];
  return [...usual, home].find((root) => path.includes(join(root, "bin"))) ?? usual[0]!;
}

/** A hook may be running the old file. */
function replace(path: string, write: (draft: string) => void): void {
  write(`${path}.new`);
  Deno.renameSync(`${path}.new`, path);
}

function install(): void {
  const path = (Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean).map((folder) => resolve(folder));
  const root = chooseRoot(path);
  const [bin, own] = [join(root, "bin"), join(root, "share", "rereview")];
  for (const folder of [bin, own]) Deno.mkdirSync(folder, { recursive: true });
  // As .mjs it is a module even below a package.json that says otherwise.
  const [deno, bundle] = [join(own, onWindows ? "deno.exe" : "deno"), join(own, "rereview.mjs")];
  replace(deno, (draft) => Deno.copyFileSync(Deno.execPath(), draft));
  replace(bundle, (draft) => Deno.copyFileSync(new URL("../dist/rereview.js", import.meta.url), draft));
  const argv = [deno, "run", "--no-config", ...PERMISSIONS, bundle];
  const script = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${argv.map(shellWord).join(" ")} "$@"\n`;
  replace(join(bin, "rereview"), (draft) => Deno.writeTextFileSync(draft, script, { mode: 0o755 }));
  if (onWindows) {
    Deno.writeTextFileSync(
      join(bin, "rereview.cmd"),
      `@${argv.map((word) => `"${word}"`).join(" ")} %*\r\n`,
    );
  }

  console.log(`Installed ${join(bin, "rereview")}, with its files in ${own}`);
  console.log(
    path.includes(bin)
      ? "Next: rereview --help"
      : `Next: put it on the PATH, as with: export PATH=${shellWord(bin)}:"$PATH"`,
  );
}

try {
  install();
} catch (error) {
  console.error(
    `Cannot install: ${error instanceof Error ? error.message : error}\nNext: deno task install --root FOLDER`,
  );
  Deno.exit(4);
}
