// Takes a faulty change in a scratch repository through the real commands. It stops if any step goes otherwise than told.

import { fileURLToPath } from "node:url";

const BUNDLE = fileURLToPath(new URL("../dist/rereview.js", import.meta.url));
const PERMISSIONS = ["--allow-read", "--allow-write", "--allow-env", "--allow-run", "--deny-net", "--deny-ffi"];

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

function run(program: string, args: string[], expected = 0): void {
  const { code } = new Deno.Command(program, {
    args,
    cwd: shop,
    env,
    clearEnv: true,
    stdout: "inherit",
    stderr: "inherit",
  }).outputSync();
  if (code !== expected) throw new Error(`"${args.join(" ")}" exited with ${code}, not ${expected}`);
}

function git(...args: string[]): void {
  run("git", ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", ...args]);
}

function rereview(commandLine: string, expected = 0): void {
  console.log(`\n$ rereview ${commandLine}`);
  const args = commandLine.split(" ");
  const asText = ["snapshot", "gate"].includes(args[0]!) ? ["--format", "text"] : [];
  run(Deno.execPath(), ["run", "--no-config", ...PERMISSIONS, BUNDLE, ...args, ...asText], expected);
  console.log(`(exit ${expected})`);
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

  tell("The agent fixes those. Pass 1 no longer describes the files, and rereview knows it.");
  writeDiscount("  return price - percent;");
  rereview("gate --require-fresh-tree", 3);
  rereview("diff --since-last-pass");
  rereview("snapshot");
  tell("Now the tests get their turn.");
  rereview("gate", 1);

  tell("One more fix, and a fresh pass.");
  writeDiscount("  return price * (100 - percent) / 100;");
  rereview("snapshot");
  rereview("gate");
  rereview("status");
} finally {
  Deno.removeSync(scratch, { recursive: true });
}
