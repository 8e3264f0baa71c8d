// One copy of the bundle, and Deno's compiled code for it, for every sandbox to start from. Compiling the bundle takes
// longer than most commands do, and Deno keys its cache by the bundle's path, so the sandboxes must share that path.

import assert from "node:assert/strict";
import { join } from "node:path";

/** V8 otherwise caches only the top level of the bundle, and compiles each function again in every process. */
export const COMPILE_EVERYTHING = { DENO_V8_FLAGS: "--no-lazy" };

/** Loads the parts of Deno that it compiles on first use, and that most commands need. */
const USE_DENO = `
  const child = new Deno.Command("git", { args: ["--version"], stdin: "piped", stdout: "piped" }).spawn();
  await child.stdin.close();
  await new Response(child.stdout).text();
  for await (const _ of Deno.stdin.readable);
  Deno.addSignalListener("SIGINT", () => {});
  await crypto.subtle.digest("SHA-256", new Uint8Array());
  process.getBuiltinModule("node:url");
  AbortSignal.timeout(1);
  setTimeout(() => Deno.exit(), 0);
`;

/**
 * Returns `{ bundle, cache }`, both outside the checkout. They last from run to run, and are made again when the bundle
 * or Deno changes. `dist/warm-start.json` says where they are.
 */
export function warmStart(checkout) {
  const source = join(checkout, "dist/rereview.js");
  const notePath = join(checkout, "dist/warm-start.json");
  using lock = Deno.openSync(notePath, { create: true, write: true });
  lock.lockSync(true);

  const note = JSON.parse(Deno.readTextFileSync(notePath) || "{}");
  const isOurs = note.checkout === checkout && textOf(join(note.folder, "rereview.js")) !== undefined;
  const folder = isOurs ? note.folder : Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rereview-bundle-" }));
  const [bundle, cache] = [join(folder, "rereview.js"), join(folder, "cache")];
  const isCurrent = isOurs && note.deno === Deno.version.deno && textOf(bundle) === textOf(source);
  if (!isCurrent) {
    // The tests of permissions run the bundle as another user.
    Deno.chmodSync(folder, 0o755);
    Deno.copyFileSync(source, bundle);
    Deno.chmodSync(bundle, 0o644);
    fillCache(folder, bundle, cache);
    Deno.writeTextFileSync(notePath, JSON.stringify({ checkout, folder, deno: Deno.version.deno }));
  }
  return { bundle, cache: readFiles(cache) };
}

function fillCache(folder, bundle, cache) {
  Deno.mkdirSync(cache, { recursive: true });
  Deno.removeSync(cache, { recursive: true });
  const script = join(folder, "use_deno.js");
  Deno.writeTextFileSync(script, USE_DENO);
  const run = (...args) =>
    new Deno.Command(Deno.execPath(), {
      args: ["run", "--no-config", "--allow-read", "--allow-env", "--allow-run", ...args],
      cwd: folder,
      env: { PATH: Deno.env.get("PATH"), DENO_DIR: cache, DENO_NO_UPDATE_CHECK: "1", ...COMPILE_EVERYTHING },
      clearEnv: true,
      stdin: "null",
    }).outputSync();
  const { success, stderr } = run(script);
  assert.ok(success, new TextDecoder().decode(stderr));
  // Deno stores compiled code only once the program waits for something. This waits for git, which finds no
  // repository here; the tests will report a bundle that is broken.
  run(bundle, "validate-config");

  // Each cache is a SQLite file. Closing it folds its log in, which every start of Deno would otherwise read whole.
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  for (const { name } of readFiles(cache).filter(({ name }) => name.endsWith("-wal"))) {
    const database = new DatabaseSync(join(cache, name.replace(/-wal$/, "")));
    database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    database.close();
  }
}

function readFiles(folder) {
  const files = [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile);
  return files.map(({ name }) => ({ name, bytes: Deno.readFileSync(join(folder, name)) }));
}

function textOf(path) {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}
