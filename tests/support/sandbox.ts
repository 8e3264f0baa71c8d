// A scratch home, real git repositories, and the bundle run from outside the checkout with the documented flags.

import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { COMPILE_EVERYTHING, warmStart } from "./warm_start.ts";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const PERMISSIONS = ["--allow-read", "--allow-write", "--allow-env", "--allow-run", "--deny-net", "--deny-ffi"];

const NOBODY = 65534;

/** The benchmark and the other suites measure or break the program's start, so there it starts as it does for a user. */
const STARTS_WARM = Deno.mainModule.endsWith("_test.ts");
let warm;

export class Sandbox {
  folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rereview-test-" }));
  home = join(this.folder, "home");
  bundle;
  /** Functions that end what a test has started. */
  beforeRemoval = [];
  deno = Deno.execPath();
  env = {
    PATH: `${join(this.folder, "bin")}${delimiter}${Deno.env.get("PATH")}`,
    HOME: this.home,
    DENO_DIR: join(this.folder, "deno"),
    DENO_NO_UPDATE_CHECK: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
    ...Deno.build.os === "windows" ? { USERPROFILE: this.home, SystemRoot: Deno.env.get("SystemRoot") } : {},
  };

  constructor() {
    Deno.mkdirSync(this.home);
    Deno.mkdirSync(join(this.folder, "bin"));
    Deno.writeTextFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n" +
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[advice]\ndetachedHead = false\n',
    );
    if (STARTS_WARM) this.#useWarmBundle();
    else this.useOwnBundle();
  }

  #useWarmBundle() {
    warm ??= warmStart(CHECKOUT);
    Deno.mkdirSync(this.env.DENO_DIR);
    for (const { name, bytes } of warm.cache) Deno.writeFileSync(join(this.env.DENO_DIR, name), bytes);
    this.env = { ...this.env, ...COMPILE_EVERYTHING };
    this.#useBundle(warm.bundle);
  }

  /** Sandboxes share one bundle, so a test that moves or edits it must call this first. */
  useOwnBundle() {
    const copy = join(this.folder, "rereview.js");
    Deno.copyFileSync(join(CHECKOUT, "dist/rereview.js"), copy);
    this.#useBundle(copy);
  }

  #useBundle(path) {
    this.bundle = path;
    this.tool("rereview", `exec ${this.argv().map((word) => `'${word}'`).join(" ")} "$@"`);
  }

  argv(permissions = PERMISSIONS) {
    return [this.deno, "run", "--no-config", ...permissions, this.bundle];
  }

  /** Puts a shell script on the PATH. */
  tool(name, script) {
    Deno.writeTextFileSync(join(this.folder, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** A repository on `main`, with `files` committed, if there are any. */
  repo(files = { "README.md": "# Project\n" }, name = "repo") {
    const repo = this.at(name);
    Deno.mkdirSync(repo.root, { recursive: true });
    repo.git("init", "-q");
    if (Object.keys(files).length) repo.commit(files);
    return repo;
  }

  clone(source, name, ...options) {
    this.at(".").git("clone", "-q", ...options, `file://${source.root}`, name);
    return this.at(name);
  }

  at(name) {
    return new Folder(this, join(this.folder, name));
  }

  [Symbol.dispose]() {
    try {
      for (const end of this.beforeRemoval) end();
    } finally {
      Deno.removeSync(this.folder, { recursive: true });
    }
  }
}

export class Folder {
  constructor(box, root, options = {}) {
    this.box = box;
    this.root = root;
    this.options = options;
  }

  /** The same folder, with other variables, Deno permissions, user or standard input. */
  with(options) {
    return new this.constructor(this.box, this.root, { ...this.options, ...options });
  }

  /** Root may read anything, so a test of permissions hands the sandbox to `nobody`. */
  asOrdinaryUser() {
    if (Deno.uid() !== 0) return this;
    const { box } = this;
    box.deno = join(box.folder, "deno-program");
    this.sh(`ln '${Deno.execPath()}' ${box.deno} 2>/dev/null || cp '${Deno.execPath()}' ${box.deno}`);
    this.sh(`find ${box.folder} ! -path ${box.deno} -exec chown -h ${NOBODY}:${NOBODY} {} +`);
    return this.with({ uid: NOBODY });
  }

  sub(path) {
    return new this.constructor(this.box, this.path(path), this.options);
  }

  path(name) {
    return join(this.root, name);
  }

  /** Writes each file; null deletes it. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) {
        Deno.removeSync(this.path(name), { recursive: true });
        continue;
      }
      Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
      const text = typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
      Deno.writeFileSync(this.path(name), typeof text === "string" ? new TextEncoder().encode(text) : text);
    }
    return this;
  }

  read(name) {
    return Deno.readTextFileSync(name.startsWith("/") ? name : this.path(name));
  }

  readJson(name) {
    return JSON.parse(this.read(name));
  }

  commit(files = {}, message = "Change") {
    this.write(files).git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Commits a config with these gates. */
  gates(...gates) {
    this.commit({ "rereview.jsonc": { version: 1, gates } });
    return this;
  }

  command([program, ...args]) {
    const { env, uid } = this.options;
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" };
    return new Deno.Command(program, {
      args,
      cwd: this.root,
      env: { ...this.box.env, ...env },
      clearEnv: true,
      uid,
      gid: uid,
      ...streams,
    });
  }

  exec(argv) {
    return resultOf(this.command(argv).outputSync());
  }

  must(argv) {
    const result = this.exec(argv);
    assert.equal(result.code, 0, `${argv.join(" ")}\n${result.stdout}${result.stderr}`);
    return result.stdout.trimEnd();
  }

  git(...args) {
    return this.must(["git", ...args]);
  }

  sh(script) {
    return this.must(["sh", "-ec", script]);
  }

  run(...args) {
    return this.exec([...this.box.argv(this.options.permissions), ...args]);
  }

  spawn(...args) {
    return this.command([...this.box.argv(), ...args]).spawn();
  }

  /** Runs rereview, checks its exit code, and returns the result. */
  expect(code, ...args) {
    return expectExit(code, args, this.run(...args));
  }

  snapshot(...args) {
    return this.expect(0, "snapshot", ...args).json;
  }

  /** The next pass, with the word that `earlier` was reviewed. */
  afterReviewOf(earlier, ...args) {
    return this.snapshot("--previous-run-record", earlier.run_record_path, ...args);
  }

  /** Like `expect`, with --json, and returns what was printed. */
  json(code, ...args) {
    return this.expect(code, ...args, "--json").json;
  }

  review(code, ...args) {
    return this.json(code, "review", ...args);
  }

  gate(code, ...args) {
    return this.expect(code, "gate", ...args).json;
  }
}

/** What a command printed, as text, as bytes and as JSON. */
export function resultOf({ code, stdout, stderr }) {
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return {
    code,
    stdout: out,
    stderr: err,
    bytes: stdout,
    get json() {
      assert.ok(out, `no output; exit ${code}; stderr: ${err}`);
      return JSON.parse(out);
    },
  };
}

/** Returns `result`, if rereview exited with `code` and printed no stack trace. */
export function expectExit(code, args, result) {
  assert.equal(result.code, code, `rereview ${args.join(" ")}\n${result.stdout}${result.stderr}`);
  assert.doesNotMatch(result.stderr, /Internal error|\n\s+at /);
  return result;
}

/** Registers a test that gets a sandbox of its own. */
export function scenario(name, body) {
  Deno.test(name, async () => {
    using box = new Sandbox();
    await body(box);
  });
}

/** Waits for something that another process does. */
export async function until(holds) {
  for (const deadline = Date.now() + 60_000; !holds(); await new Promise((wake) => setTimeout(wake, 20))) {
    assert.ok(Date.now() < deadline, `never came true: ${holds}`);
  }
}

export function numbered(count, prefix = "line") {
  return Array.from({ length: count }, (_, index) => `${prefix} ${index + 1}\n`).join("");
}

export function outcomes(report) {
  return Object.fromEntries(report.gates.map((gate) => [gate.id, gate.outcome]));
}

export function places(report) {
  return report.diagnostics.map(({ file, line }) => `${file}:${line}`);
}
