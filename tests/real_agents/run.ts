// Installs the real agent CLIs outside the checkout, and runs the `*_suite.ts` files here with loopback as their only
// network. Usage: deno task test:agents [PART OF A TEST'S NAME]

import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

const CPU = Deno.build.arch === "aarch64" ? "arm64" : "x64";
const PACKAGES = [
  `@anthropic-ai/claude-code-linux-${CPU}@2.1.358`,
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  `@github/copilot-linux-${CPU}@1.0.102`,
  `opencode-linux-${CPU}@1.19.5`,
];

if (Deno.build.os !== "linux") {
  console.error("These tests need Linux, for its network namespaces.");
  Deno.exit(2);
}

const prefix = join(tmpdir(), `rereview-agent-clis-${Deno.uid()}`);
const install = [
  "install",
  "--silent",
  "--ignore-scripts",
  "--no-audit",
  "--prefer-offline",
  "--prefix",
  prefix,
  ...PACKAGES,
];
if (!new Deno.Command("npm", { args: install, stderr: "inherit" }).outputSync().success) {
  throw new Error("npm could not install the agent CLIs");
}

const modules = join(prefix, "node_modules");
const node = new TextDecoder().decode(
  new Deno.Command("node", { args: ["-p", "process.execPath"] }).outputSync().stdout,
);
const path = [
  join(modules, `@anthropic-ai/claude-code-linux-${CPU}`),
  join(modules, `@github/copilot-linux-${CPU}`),
  join(modules, `opencode-linux-${CPU}/bin`),
  join(modules, ".bin"),
  dirname(node.trim()),
  "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
].join(":");
// The PID namespace ends any daemon that a CLI leaves behind.
const isolation = [
  "unshare",
  ...Deno.uid() === 0 ? [] : ["--map-root-user"],
  "-n",
  "-p",
  "-f",
  "--kill-child",
  "--mount-proc",
];
Deno.exit(
  await runSuite({
    name: "agents",
    folder: join(CHECKOUT, "tests/real_agents"),
    wrapper: [
      ...isolation,
      "env",
      "-i",
      `PATH=${path}`,
      "NO_COLOR=1",
      `COPILOT_CACHE_HOME=${prefix}/copilot-cache`,
      "sh",
      "-c",
      'ip link set lo up && exec "$@"',
      "sh",
    ],
    flags: ["--no-config", "--no-lock", "--allow-net=127.0.0.1"],
  }),
);
