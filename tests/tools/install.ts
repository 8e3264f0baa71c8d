// Installs real tools outside the checkout. Each list of packages gets a folder of its own, which later runs reuse.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Takes specs such as `vitest@4.1.12`, and returns the `node_modules` folder that holds them. */
export function npmPackages(...packages) {
  const flags = ["--silent", "--ignore-scripts", "--no-audit", "--prefer-offline"];
  const prefix = installOnce("npm", packages, (folder) => ["install", ...flags, "--prefix", folder, ...packages]);
  return join(prefix, "node_modules");
}

/** Takes conda-forge specs such as `pytest=9.1.1`, and returns the `bin` folder that holds their programs. */
export function condaPackages(...packages) {
  const flags = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"];
  const prefix = installOnce("micromamba", packages, (folder) => ["create", ...flags, "--prefix", folder, ...packages]);
  return join(prefix, "bin");
}

function installOnce(installer, packages, argsFor) {
  const parent = join(tmpdir(), `rereview-tools-${Deno.uid()}`);
  const folder = join(
    parent,
    `${installer}-${createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 12)}`,
  );
  const finished = join(folder, ".installed");
  Deno.mkdirSync(parent, { recursive: true });
  // Suites run side by side, and two may ask for the same packages.
  using lock = Deno.openSync(`${folder}.lock`, { create: true, write: true });
  lock.lockSync(true);
  if (existsSync(finished)) return folder;
  if (existsSync(folder)) Deno.removeSync(folder, { recursive: true });
  if (!new Deno.Command(installer, { args: argsFor(folder), stderr: "inherit" }).outputSync().success) {
    throw new Error(`${installer} could not install ${packages.join(", ")}`);
  }
  Deno.writeTextFileSync(finished, "");
  return folder;
}
