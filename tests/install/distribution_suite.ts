import assert from "node:assert/strict";
import { join } from "node:path";
import { problemWithExecutable } from "../../scripts/try_executable.ts";
import { CHECKOUT, Folder, PERMISSIONS, scenario } from "../support/sandbox.ts";

const TOOLS = Deno.env.get("CONDA_TOOLS");
/** Where packages come from is this machine's business, so these steps get its environment. */
const withPackages = (folder) => folder.with({ env: Deno.env.toObject() });

/** Runs the main job with no Deno on the PATH. */
async function assertDoesTheJob(box, program, env = {}) {
  box.at(".").sh(
    `mkdir -p bare; for tool in git sh sed grep head cat mktemp rm dirname basename mkdir; do ln -sf "$(command -v $tool)" bare/; done`,
  );
  const command = box.at(".").with({ env: { PATH: `${box.folder}/bare`, ...env } }).command([
    `${CHECKOUT}/scripts/smoke.sh`,
    program,
  ]);
  const { stdout, stderr } = await command.output();
  assert.match(new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr), /^The main job works/);
}

scenario("an install through npx works once the clone and npx's Deno are gone", async (box) => {
  box.at(".").sh(
    `mkdir source; git -C '${CHECKOUT}' ls-files -zco --exclude-standard | (cd '${CHECKOUT}'; tar --null --ignore-failed-read -cT -) | tar -xC source`,
  );
  const clone = box.clone(box.repo({ "marker": "" }, "source"), "clone");
  const root = join(box.folder, "my tools");
  box.at(".").write({ "my tools/package.json": { type: "commonjs" } });
  const printed = withPackages(clone).sh(
    `npx -y --cache '${box.folder}/npx' deno@${Deno.version.deno} task install --root '${root}'`,
  );
  assert.match(printed, /export PATH/);
  const shown = /^Installed .*/m.exec(clone.read("docs/install.md"))[0];
  assert.ok(printed.includes(shown.replaceAll("/home/you/.local", root)), printed);
  box.at(".").sh("rm -rf clone source npx");
  await assertDoesTheJob(box, join(root, "bin/rereview"));
});

scenario("a release's bundle installs with deno install, and does the job", async (box) => {
  const root = join(box.folder, "my tools");
  box.at(".").must([box.deno, "install", "--global", "--root", root, "--no-config", ...PERMISSIONS, box.bundle]);
  box.at(".").sh(`mkdir bare; ln -s '${box.deno}' bare/deno`);
  await assertDoesTheJob(box, join(root, "bin/rereview"));
});

for (const [entry, isSource] of [["dist/rereview.js", false], ["main.ts", true]]) {
  scenario(`${entry} does the job from a URL, and its hooks call back to it`, async (box) => {
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
      const body = await Deno.readFile(join(CHECKOUT, new URL(url).pathname)).catch(() => undefined);
      return new Response(body, { status: body ? 200 : 404 });
    });
    const origin = `http://127.0.0.1:${server.addr.port}`;
    const imports = isSource ? ["--import-map", `${origin}/deno.json`] : [];
    box.tool(
      "from-url",
      `exec ${
        [box.deno, "run", "--quiet", "--no-config", ...imports, ...PERMISSIONS, `${origin}/${entry}`].join(" ")
      } "$@"`,
    );
    const packages = Object.entries(Deno.env.toObject()).filter(([name]) =>
      /^(npm_config_|NODE_EXTRA_CA|DENO_CERT|SSL_CERT|DENO_TLS)|_proxy$/i.test(name)
    );
    await assertDoesTheJob(box, join(box.folder, "bin/from-url"), Object.fromEntries(packages));
  });
}

scenario(
  "compile embeds the bundle alone, with the permissions, and fails with no runtime or with the wrong one",
  (box) => {
    const compile = (env, ...flags) =>
      new Folder(box, CHECKOUT).with({ env }).exec([
        box.deno,
        "run",
        "--no-config",
        "--allow-read",
        "--allow-write",
        "--allow-env",
        "--allow-run",
        "scripts/compile.ts",
        "--output",
        `${box.folder}/compiled`,
        ...flags,
      ]);
    const closedPort = (() => {
      using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      return listener.addr.port;
    })();
    const offline = compile({ HTTPS_PROXY: `http://127.0.0.1:${closedPort}` });
    assert.equal(offline.code, 4);
    assert.match(offline.stderr, /could not be downloaded[^]*dist\/rereview\.js/);

    // With Deno itself as the runtime, the result is Deno.
    const wrong = compile({ DENORT_BIN: box.deno });
    assert.equal(wrong.code, 4);
    assert.match(wrong.stderr, /is not rereview.*prints "deno /);
    assert.equal(box.at(".").exec(["test", "-e", "compiled"]).code, 1);

    const otherTarget = `${Deno.build.arch === "x86_64" ? "aarch64" : "x86_64"}-unknown-linux-gnu`;
    const { code, stdout, stderr } = compile({ DENORT_BIN: box.deno }, "--target", otherTarget);
    assert.equal(code, 0, stderr);
    assert.match(stdout, /cannot be run on this system/);
    assert.doesNotMatch(stderr, /node_modules/);
    const permissions =
      JSON.parse(`{${box.at(".").sh(`grep -aoE '"permissions":\\{"allow_[^}]*\\}' compiled | tail -1`)}}`).permissions;
    assert.deepEqual([permissions.deny_net, permissions.deny_ffi, permissions.allow_run, permissions.allow_net], [
      [],
      [],
      [],
      null,
    ]);
  },
);

scenario("a standalone executable does the job with no Deno on the PATH", async (box) => {
  const checkout = new Folder(box, CHECKOUT);
  const [before, after, ...more] = checkout.read("dist/rereview.js").split("Deno.build.standalone");
  assert.deepEqual([after !== undefined, more], [true, []]);
  const source = `${checkout.read("tests/install/old_deno_shim.ts")}${before}globalThis.isTestExecutable${after}`;
  box.at(".").write({ "standalone.ts": source }).with({ env: { DENORT_BIN: `${TOOLS}/deno` } }).must([
    ...[`${TOOLS}/deno`, "compile", "--no-check", "--no-config", "--unstable-fs", ...PERMISSIONS],
    ...["--v8-flags=--harmony-iterator-helpers,--harmony-set-methods", "--output", "standalone", "standalone.ts"],
  ]);
  await assertDoesTheJob(box, join(box.folder, "standalone"), { LD_LIBRARY_PATH: `${TOOLS}/../lib` });
  box.tool("with-libraries", `LD_LIBRARY_PATH='${TOOLS}/../lib' exec '${box.folder}/standalone' "$@"`);
  assert.equal(problemWithExecutable(join(box.folder, "bin/with-libraries")), undefined);
  assert.ok(box.at(".").must(["with-libraries", "license"]).includes(checkout.read("NOTICES.txt")));
});

scenario("the release workflow passes actionlint", (box) => {
  assert.equal(new Folder(box, CHECKOUT).must([`${TOOLS}/actionlint`, ".github/workflows/release.yml"]), "");
});

const OFFERS = {
  bash: (words) =>
    `source <(rereview completion bash); COMP_WORDS=(rereview ${
      words.replace("=", " = ")
    }); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _rereview; printf '%s\\n' "\${COMPREPLY[@]}"`,
  zsh: (words) =>
    `compdef() { :; }; compset() { [[ $words[-1] == *=* ]] && IPREFIX=\${words[-1]%=*}=; }; compadd() { print -l -- \${(M)@:#\${words[-1]#*=}*}; }; source <(rereview completion zsh); words=(rereview ${words}); CURRENT=$#words; _rereview`,
  fish: (words) => `rereview completion fish | source; complete -C 'rereview ${words}' | cut -f1`,
};

for (const [shell, script] of Object.entries(OFFERS)) {
  scenario(`${shell} completes commands, flags and their values`, (box) => {
    for (
      const [typed, offered] of Object.entries({
        "veri": "verify",
        "accept pub": "publish",
        "review --dry": "--dry-run",
        "accept extend --rou": "--rounds",
        "report --format ht": "html",
        "report --format=ht": shell === "fish" ? "--format=html" : "html",
        "review --agent gem": "gemini",
        "config set max_": "max_calls",
      })
    ) {
      assert.equal(box.at("home").must([shell, "-c", script(typed)]), offered);
    }
  });
}
