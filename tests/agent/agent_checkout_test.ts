// Which version of each file an agent finds in its checkout.

import assert from "node:assert/strict";
import { openAgentCheckout } from "../../lib/agent/agent_checkout.ts";
import { USUAL_CONFIG } from "../../lib/config/load.ts";
import { observe } from "../../lib/snapshot/observe.ts";
import { openAndStartScan } from "../../lib/snapshot/open_repository.ts";
import { Workspace } from "../../lib/snapshot/workspace.ts";
import { Folder, scenario } from "../support/sandbox.ts";

const each = (paths, text) => Object.fromEntries(paths.map((path) => [path, text]));

/** What reading each path in the checkout gives. */
async function seenByAgent(repo, paths, agent) {
  const opened = await openAndStartScan(repo.root, { env: repo.box.env });
  const workspace = await Workspace.open(opened, { home: `${repo.box.home}/.rereview` });
  const { live } = await observe(workspace, { config: USUAL_CONFIG }, { loop: undefined });
  using checkout = await openAgentCheckout(workspace, "reviewers", live, { agent });
  const files = new Folder(repo.box, checkout.root);
  return Object.fromEntries(paths.map((path) => [path, files.exec(["cat", path]).stdout]));
}

scenario("files that configure an agent by their name are the base's, at any depth and in any case", async (box) => {
  box.at("home").write({ ".gemini/settings.json": { context: { fileName: ["NOTES.md"] } } });
  const edited = [".mcp.json", "a/.env", ".claude/settings.json", "NOTES.md"];
  const added = ["CLAUDE.local.md", "a/AGENTS.override.md", ".geminiignore", "b/gemini.md", "b/.Codex/config.toml"];
  const ordinary = ["a/main.js", ".env.example", "docs/claude.txt"];
  const repo = box.repo(each(edited, "base")).write(each([...edited, ...added, ...ordinary], "change"));
  assert.deepEqual(await seenByAgent(repo, [...edited, ...added, ...ordinary]), {
    ...each(edited, "base"),
    ...each(added, ""),
    ...each(ordinary, "change"),
  });
});

scenario("so is what the base's configuration imports or links to, and nothing else", async (box) => {
  const reached = ["docs/style.md", "rules.json", "shared/skills/one/SKILL.md", "prompt.txt"];
  const added = ["docs/later.md", "shared/skills/two/SKILL.md"];
  const ordinary = ["package.json", "docs/other.md", "src/main.js", "quoted.md", "shared/code.js"];
  const repo = box.repo({
    ...each([...reached, ...ordinary], "base"),
    "CLAUDE.md": "See @docs/index.md and @package.json, but not `cat @quoted.md now`\n",
    "docs/index.md": "@style.md @./later.md @../CLAUDE.md\n",
    "GEMINI.md": "@rules.json @src @../outside.md\n",
    ".env": "GEMINI_SYSTEM_MD=./prompt.txt\n",
  });
  repo.sh("mkdir .agents; cd .agents; ln -s ../shared/skills skills; ln -s loop loop; ln -s .. root; ln -s . here");
  repo.commit();
  repo.write(each([...reached, ...added, ...ordinary], "change"));
  assert.deepEqual(await seenByAgent(repo, [...reached, ...added, ...ordinary]), {
    ...each(reached, "base"),
    ...each(added, ""),
    ...each(ordinary, "change"),
  });
});

scenario("a change cannot redirect an import by swapping a folder and a link", async (box) => {
  const repo = box.repo({ "GEMINI.md": "@docs/a.md @linked/b.md @new/c.md", "docs/a.md": "base", "real/b.md": "base" });
  repo.sh("ln -s real linked");
  repo.commit();
  repo.sh("rm -r docs linked; ln -s mine docs; ln -s mine new");
  repo.write(each(["mine/a.md", "linked/b.md", "mine/c.md"], "change"));
  assert.deepEqual(await seenByAgent(repo, ["docs/a.md", "linked/b.md", "new/c.md"]), {
    "docs/a.md": "base",
    "linked/b.md": "base",
    "new/c.md": "",
  });
});

scenario(
  "what the base leads to is remembered for that base alone, and damage to the note does no harm",
  async (box) => {
    const repo = box.repo({ "GEMINI.md": "@a.md", "a.md": "base", "b.md": "base" });
    const seen = () => seenByAgent(repo.write(each(["a.md", "b.md"], "change")), ["a.md", "b.md"]);
    for (let use = 0; use < 3; use++) assert.deepEqual(await seen(), { "a.md": "base", "b.md": "change" });
    repo.commit({ "GEMINI.md": "@b.md", "a.md": "base", "b.md": "base" });
    assert.deepEqual(await seen(), { "a.md": "change", "b.md": "base" });
    repo.sh("truncate -c -s 9 $(ls ~/.rereview/loops/*/agent-configuration.json)");
    assert.deepEqual(await seen(), { "a.md": "change", "b.md": "base" });
  },
);

scenario("what an agent would run is in no version in its checkout, even behind a link", async (box) => {
  const [copilots, opencodes] = [[".github/hooks/a.json", ".mcp.json"], [".opencode/plugins/a.js", "a/CONTEXT.md"]];
  const paths = [...copilots, ...opencodes, ".github/workflows/ci.yml"];
  const repo = box.repo(each(paths, "base"));
  repo.write({ "a/CONTEXT.md": "change" });
  const all = { ...each(paths, "base"), "a/CONTEXT.md": "change" };
  assert.deepEqual(await seenByAgent(repo, paths, "copilot"), { ...all, ...each(copilots, "") });
  assert.deepEqual(await seenByAgent(repo, paths, "opencode"), { ...all, ...each(opencodes, "") });
  assert.deepEqual(await seenByAgent(repo, paths, "claude"), all);

  repo.sh("mv .github elsewhere; ln -s elsewhere .github");
  assert.deepEqual(await seenByAgent(repo, copilots, "copilot"), each(copilots, ""));
  repo.commit();
  assert.deepEqual(await seenByAgent(repo, copilots, "copilot"), each(copilots, ""));
});

scenario("OpenCode's checkout has only the links that stay inside it", async (box) => {
  const outside = box.at(".").write({ "outside.txt": "outside" }).path("outside.txt");
  const repo = box.repo({ "a/file": "inside" });
  repo.sh(`ln -s ${outside} absolute; ln -s ../a/file a/inside; ln -s . here`);
  repo.commit();
  repo.sh("ln -s ../../repo/a/file a/up; ln -s here/../repo/a/file round; ln -s .git/HEAD git");
  const leaving = ["absolute", "a/up", "round", "git"];
  assert.deepEqual(await seenByAgent(repo, [...leaving, "a/inside", "here/a/file"], "opencode"), {
    ...each(leaving, ""),
    ...each(["a/inside", "here/a/file"], "inside"),
  });
  assert.ok(Object.values(await seenByAgent(repo, leaving, "claude")).every(Boolean));
});
