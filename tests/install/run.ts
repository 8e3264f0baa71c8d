// Usage: deno task test:install. It needs `npx`, `micromamba`, `zsh` and `fish` on the PATH.

import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

const tools = join(tmpdir(), `rereview-conda-tools-${Deno.uid()}`);
const args = [
  "create",
  "--quiet",
  "--yes",
  "--prefix",
  tools,
  "--override-channels",
  "--channel",
  "conda-forge",
  "deno=1.41.0",
  "actionlint",
];
if (!new Deno.Command("micromamba", { args, stderr: "inherit" }).outputSync().success) {
  throw new Error("micromamba could not install the old Deno and actionlint");
}
Deno.env.set("CONDA_TOOLS", join(tools, "bin"));
Deno.exit(
  await runSuite({ name: "install", folder: join(CHECKOUT, "tests/install"), flags: ["--allow-net=127.0.0.1"] }),
);
