// For a revision or the index, a gate's command runs in a checkout that has its own copy of the dependencies.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { outcomes } from "../support/sandbox.ts";

const sh = (id, script, more = {}) => ({ id, argv: ["sh", "-c", script], ...more });
const INSTALLED = "find node_modules .venv -printf '%p %y %m %s %T@ %l\\n' | sort";

/** The last commit has "bad" in lib/value, and the worktree has "good". */
function mendedOnlyInWorktree(box, gates, files = {}) {
  const repo = box.repo({ ".gitignore": "node_modules\n.env\n", "lib/value": "old\n", ...files }, "my repo");
  repo.gates(...gates).commit({ "lib/value": "bad\n" });
  return repo.write({ "lib/value": "good\n" });
}

async function reasonOf(repo, ...flags) {
  const [{ outcome, reason }] = (await repo.gate(4, "--rev", "HEAD^!", ...flags)).gates;
  assert.equal(outcome, "errored");
  return reason;
}

inProcessScenario("a command reads the revision or the index, and findings have the subject's paths", async (box) => {
  const parser = { type: "regex-lines", pattern: "(?P<file>[^:]+):(?P<line>\\d+):(?P<message>.*)" };
  const repo = mendedOnlyInWorktree(box, [sh("check", '! grep -Hn bad "$PWD/lib/value"', { parser })]);
  const [{ file, line, unplaced }] = (await repo.gate(1, "--rev", "HEAD^!")).diagnostics;
  assert.deepEqual([file, line, unplaced], ["lib/value", 1, undefined]);
  repo.sh("git add -A; echo bad again >lib/value");
  await repo.gate(0, "--staged");
  await repo.gate(1);
});

inProcessScenario("no link, file, variable or argument leads back to the worktree", async (box) => {
  const root = box.at("my repo").root;
  const ways = {
    relative: sh("", "grep good node_modules/relative/value"),
    absolute: sh("", "grep good node_modules/absolute/value"),
    "path-file": sh("", 'grep good "$(cat .venv/lib/python3/site-packages/lib.pth)/value"'),
    "on-path": { argv: ["check-value"] },
    inherited: sh("", 'grep good "$LIB/value"'),
    "through-alias": sh("", 'grep good "$ALIAS/value"'),
    configured: sh("", 'grep good "$OWN/value"', { env: { OWN: `${root}/lib` } }),
    argument: { argv: ["grep", "good", `${root}/lib/value`] },
  };
  const gates = Object.entries(ways).map(([id, gate]) => ({ ...gate, id, findings_exit_codes: [1] }));
  const env = { PATH: `${root}/.venv/bin:${box.env.PATH}`, LIB: `${root}/lib`, ALIAS: `${box.folder}/alias/lib` };
  const repo = mendedOnlyInWorktree(box, gates).with({ env }).write({
    ".venv/.gitignore": "*\n",
    ".venv/pyvenv.cfg": "",
    ".venv/lib/python3/site-packages/lib.pth": `${root}/lib\n`,
    ".venv/bin/check-value": `#!/bin/sh\ngrep good '${root}/lib/value'\n`,
  });
  repo.sh('chmod +x .venv/bin/*; mkdir node_modules; ln -s ../lib node_modules/relative; ln -s "$PWD" ../alias');
  repo.sh('ln -s "$PWD/lib" node_modules/absolute');
  const all = (outcome) => Object.fromEntries(gates.map(({ id }) => [id, outcome]));
  assert.deepEqual(outcomes(await repo.gate(0)), all("passed"));
  assert.deepEqual(outcomes(await repo.gate(1, "--rev", "HEAD^!")), all("failed"));
});

inProcessScenario("the copy is kept until it or the install changes, and the install is never written", async (box) => {
  const script = 'echo $(cat node_modules/dep) $(ls -A node_modules) $(stat -c %y node_modules/dep) >>"$HOME/log"; ' +
    'test ! -e .env && if test -e "$HOME/spoil"; then echo spoilt >node_modules/dep; rm -r .venv; fi';
  const repo = mendedOnlyInWorktree(box, [sh("check", script)]).write({
    ".env": "",
    "node_modules/dep": "one\n",
    "node_modules/.cache/built": "",
    ".venv/.gitignore": "*\n",
    ".venv/pyvenv.cfg": "",
  });
  const seen = async () => {
    await repo.gate(0, "--rev", "HEAD^!", "--no-cache");
    return repo.sh('tail -1 "$HOME/log"');
  };
  const before = repo.sh(INSTALLED);
  const first = await seen();
  assert.match(first, /^one dep \d/);
  repo.sh('touch "$HOME/spoil"');
  assert.equal(await seen(), first);
  assert.match(await seen(), /^one /);
  assert.equal(repo.sh(INSTALLED), before);
  repo.write({ "node_modules/dep": "two\n" });
  assert.match(await seen(), /^two /);
});

inProcessScenario("a revision's link in the place of a package's folder reaches no install", async (box) => {
  const repo = mendedOnlyInWorktree(box, [sh("check", "true")]);
  repo.sh('ln -s "$PWD/web" web; git add web; git commit -qm link; rm web; git rm -q --cached web');
  repo.write({ "web/a.js": "", "web/node_modules/dep": "one\n" });
  const before = repo.sh("stat -c '%i %y' web/node_modules/dep");
  assert.match(await reasonOf(repo), /the link web leads to the worktree/);
  assert.equal(repo.sh("stat -c '%i %y' web/node_modules/dep"), before);
});

inProcessScenario("an ignored file is in the checkout only while the gate names it", async (box) => {
  const named = (paths) => ({ "rereview.jsonc": { version: 1, gates: [sh("check", "grep KEY .env", paths)] } });
  const repo = mendedOnlyInWorktree(box, []).write({ ".env": "KEY=1\n" });
  await repo.write(named({ copy_ignored: [".env", "absent"] })).gate(0, "--rev", "HEAD^!");
  await repo.write(named({})).gate(1, "--rev", "HEAD^!");
  repo.write(named({ copy_ignored: ["../.env"] }));
  assert.match((await repo.expect(2, "gate")).stderr, /copy_ignored.* must be a path from the root/);
});

inProcessScenario("tags and branches can be named in the checkout", async (box) => {
  const repo = mendedOnlyInWorktree(box, [sh("check", "git describe | grep ^v1-1- && git rev-parse --verify main")]);
  repo.git("tag", "-am", "One", "v1", "HEAD~1");
  await repo.gate(0, "--rev", "HEAD^!");
});

inProcessScenario("a gate that rewrites its checkout gives no pass, and a built-in needs no checkout", async (box) => {
  const whitespace = { id: "whitespace", argv: ["__builtin__:whitespace"] };
  const repo = mendedOnlyInWorktree(box, [sh("format", "echo BAD >lib/value", { writes_worktree: true }), whitespace]);
  await repo.gate(0, "--rev", "HEAD^!", "whitespace");
  assert.equal(repo.sh('find "$HOME" -name checkouts'), "");
  assert.match(await reasonOf(repo), /rewrote lib\/value in the checkout/);
  assert.equal(repo.read("lib/value"), "good\n");
});

inProcessScenario("a gate errors where the install is for other dependencies", async (box) => {
  const manifest = { version: "1.0.0", dependencies: { dep: "1" } };
  const repo = mendedOnlyInWorktree(box, [sh("check", "true")], { "package.json": manifest, "yarn.lock": "1\n" });
  await repo.write({ "package.json": { ...manifest, version: "2.0.0" } }).gate(0, "--rev", "HEAD^!");
  repo.write({ "package.json": { dependencies: { dep: "2" } }, "yarn.lock": "2\n" });
  assert.match(await reasonOf(repo, "--no-cache"), /declares others in package\.json, yarn\.lock; check the revision/);
});

inProcessScenario("a gate errors where the checkout lacks what it may read", async (box) => {
  const gates = [sh("all", "true"), sh("narrow", "true", { inputs: ["lib/**"] })];
  const repo = mendedOnlyInWorktree(box, gates, { ".gitattributes": "secret filter=crypt\n", secret: "s\n" });
  repo.git("config", "filter.crypt.clean", "cat");
  assert.match(await reasonOf(repo), /secret only as the crypt filter stores it/);
  repo.git("submodule", "add", "-q", box.repo(undefined, "inner").root, "vendor");
  repo.commit();
  assert.match(await reasonOf(repo), /lacks the submodule vendor/);
  await repo.gate(0, "--rev", "HEAD^!", "narrow");
});

inProcessScenario("a gate errors where an environment outside the repository imports the worktree", async (box) => {
  const repo = mendedOnlyInWorktree(box, [sh("check", "true")]);
  const outside = box.at("env").write({ "lib/python3.12/site-packages/lib.pth": `${repo.root}/lib\n` });
  assert.match(
    await reasonOf(repo.with({ env: { VIRTUAL_ENV: outside.root } })),
    /worktree's files through .*lib\.pth/,
  );
});

inProcessScenario("git diff --check reads the revision's change, though nothing is unstaged there", async (box) => {
  const gate = { id: "check", argv: ["git", "diff", "--check"], scope: "unstaged", parser: { type: "git-diff-check" } };
  const repo = box.repo().gates(gate);
  repo.commit({ "a.txt": "blank \n" });
  assert.equal((await repo.gate(1, "--rev", "HEAD^!")).diagnostics[0].file, "a.txt");
});

inProcessScenario("a gate errors where a partial clone lacks a file of the revision", async (box) => {
  const origin = box.repo({ "old.txt": "old\n" }, "origin").gates(sh("check", "true"));
  origin.commit({ "a.txt": "a\n" });
  origin.commit({ "old.txt": null });
  origin.git("config", "uploadpack.allowFilter", "true");
  const report = await box.clone(origin, "clone", "--filter=blob:none").gate(4, "--rev", "HEAD~1^!");
  assert.match(report.gates[0].reason, /partial clone has not fetched/);
});

inProcessScenario("a gate errors where the install has a copy of the worktree's package", async (box) => {
  const files = { "package.json": { dependencies: { lib: "file:lib" } } };
  const repo = mendedOnlyInWorktree(box, [sh("check", "grep good node_modules/lib/value")], files);
  assert.match(await reasonOf(repo.write({ "node_modules/lib/value": "good\n" })), /the worktree's lib\/value/);
});

inProcessScenario("git diff --check HEAD reads the revision's change, or errors inside a script", async (box) => {
  const direct = { id: "direct", argv: ["git", "diff", "--check", "HEAD"], parser: { type: "git-diff-check" } };
  const repo = box.repo().gates(direct, sh("script", "git diff --check HEAD"), sh("base", "git diff --check {base}"));
  repo.commit({ "a.txt": "blank \n" });
  const report = await repo.gate(4, "--rev", "HEAD^!");
  assert.deepEqual(outcomes(report), { direct: "failed", script: "errored", base: "failed" });
});

inProcessScenario("golangci-lint does not share its cache, which holds paths, with a checkout", async (box) => {
  const gate = sh("lint", 'test "$GOLANGCI_LINT_CACHE" != /shared/cache -a -n "$GOLANGCI_LINT_CACHE"');
  const repo = mendedOnlyInWorktree(box, [gate]).with({ env: { GOLANGCI_LINT_CACHE: "/shared/cache" } });
  await repo.gate(0, "--rev", "HEAD^!");
  await repo.gate(1);
});
