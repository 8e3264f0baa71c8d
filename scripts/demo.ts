// Takes a faulty change in a scratch repository through the real commands. It stops if any step goes otherwise than told.

import { fileURLToPath } from "node:url";
import { PERMISSIONS } from "../lib/cli/permissions.ts";

const BUNDLE = fileURLToPath(new URL("../dist/rereview.js", import.meta.url));

const scratch = Deno.makeTempDirSync({ prefix: "rereview-demo-" });
const shop = `${scratch}/shop`;
const env = {
  ...Object.fromEntries(
    Object.entries(Deno.env.toObject()).filter(([name]) => !/^(GIT_|REREVIEW_|GITHUB_BASE_REF)/.test(name)),
  ),
  REREVIEW_HOME: `${scratch}/home`,
  GIT_CONFIG_GLOBAL: `${scratch}/gitconfig`,
  GIT_CONFIG_NOSYSTEM: "1",
};

interface Expectation {
  exit?: number;
  /** Return what it prints, rather than show it. */
  capture?: boolean;
}

function run(program: string, args: string[], { exit = 0, capture }: Expectation = {}): string {
  const stdout = capture ? "piped" : "inherit";
  const output = new Deno.Command(program, { args, cwd: shop, env, clearEnv: true, stdout, stderr: "inherit" })
    .outputSync();
  if (output.code !== exit) throw new Error(`"${args.join(" ")}" exited with ${output.code}, not ${exit}`);
  return capture ? new TextDecoder().decode(output.stdout) : "";
}

function git(...args: string[]): void {
  run("git", ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", ...args]);
}

function rereview(commandLine: string, exit = 0): string {
  console.log(`\n$ rereview ${commandLine}`);
  const args = commandLine.split(" ");
  const asText = ["snapshot", "gate"].includes(args[0] ?? "") ? ["--format", "text"] : [];
  const capture = args.includes("--json");
  const printed = run(Deno.execPath(), ["run", "--no-config", ...PERMISSIONS, BUNDLE, ...args, ...asText], {
    exit,
    capture,
  });
  console.log(`(exit ${exit})`);
  return printed;
}

function nameScriptedAgent(): void {
  const script = fileURLToPath(new URL("scripted_agent.ts", import.meta.url));
  Deno.copyFileSync(script, `${scratch}/scripted_agent.ts`);
  const argv = [Deno.execPath(), "run", "--no-config", "--allow-read", "--allow-write", "../scripted_agent.ts"];
  Deno.writeTextFileSync(`${scratch}/home/config.json`, JSON.stringify({ agent: { argv } }));
}

function tell(text: string): void {
  console.log(`\n%c# ${text}`, "font-weight: bold");
}

function write(path: string, text: string): void {
  Deno.writeTextFileSync(`${shop}/${path}`, text);
}

const TOTAL = `export function total(prices) {
  var sum = 0;
  for (const price of prices) sum += price;
  return sum;
}
`;

function writeDiscount(body: string): void {
  write("src/price.js", `${TOTAL}\nexport function discounted(price, percent) {\n${body}\n}\n`);
}

function makeShop(): void {
  for (const folder of ["src", "tests"]) Deno.mkdirSync(`${shop}/${folder}`, { recursive: true });
  write("src/price.js", TOTAL);
  write("deno.json", "{}\n");
  const deno = Deno.execPath();
  const config = {
    version: 1,
    slices: [{ id: "source", risk: "high", paths: ["src/**"] }, { id: "tests", risk: "low", paths: ["tests/**"] }],
    gates: [
      { id: "whitespace", argv: ["__builtin__:whitespace"] },
      {
        id: "lint",
        argv: [deno, "lint", "--json", "{files}"],
        when_paths: ["**/*.js"],
        parser: { type: "deno-lint-json" },
        filter_mode: "added",
      },
      { id: "tests", argv: [deno, "run", "tests/price.js"], depends_on: ["lint"] },
    ],
  };
  write("rereview.jsonc", JSON.stringify(config, null, 2));
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "-m", "Add totals");
  git("switch", "--quiet", "-c", "discounts");
}

try {
  makeShop();
  tell("An agent adds discounts. It commits the code, with faults, and leaves the test untracked.");
  writeDiscount("  debugger;\n  return price - percent; ");
  git("commit", "--quiet", "-am", "Add discounts");
  write(
    "tests/price.js",
    `import { discounted } from "../src/price.js";

if (discounted(200, 10) !== 180) {
  console.error(\`10% off 200 should be 180, not \${discounted(200, 10)}\`);
  Deno.exit(1);
}
`,
  );
  rereview("snapshot");
  tell("The gates find the new faults. The old `var` is not part of the change, so it is only counted.");
  rereview("gate", 1);

  tell("The agent fixes those. Snapshot 1 no longer describes the files, and rereview knows it.");
  writeDiscount("  return price - percent;");
  rereview("gate --require-fresh-tree", 3);
  rereview("diff --since-last-pass");
  rereview("snapshot");
  tell("Now the tests get their turn.");
  rereview("gate", 1);

  tell(
    "One more fix. The agent takes a packet, to review in its own shell, but edits the file again before it answers.",
  );
  writeDiscount("  return price * (100 - percent) / 100;");
  rereview("gate");
  const { packet_id: packetId } = JSON.parse(rereview("packet --json"));
  writeDiscount("  const share = (100 - percent) / 100;\n  return price * share;");
  write("../reply.json", '{"findings": []}');
  rereview(`submit --packet ${packetId} --file ../reply.json`, 3);

  tell("Now a second agent reviews. It is SCRIPTED: it gives fixed answers, and no model is called.");
  nameScriptedAgent();
  rereview("review", 1);
  tell("With --fix, the scripted agent fixes that, and a fresh review checks the fix.");
  rereview("review --fix");
  rereview("status");

  tell("A clean review is not acceptance. A charter is frozen, and a fresh (scripted) evaluator judges it.");
  write(
    "../charter.md",
    "# Discounts\n\n## Acceptance criteria\n- 10% off 200 is 180 (gate: tests)\n- No price is negative\n",
  );
  rereview("accept init --charter ../charter.md");
  rereview("accept review");
  tell("One edit later, that PASS covers nothing.");
  write("tests/price.js", "// Switched off\n");
  rereview("verify", 3);
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
