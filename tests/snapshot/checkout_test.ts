import assert from "node:assert/strict";
import { USUAL_CONFIG } from "../../lib/config/load.ts";
import { Checkout, contentOf } from "../../lib/snapshot/checkout/checkout.ts";
import { observe } from "../../lib/snapshot/observe.ts";
import { openAndStartScan } from "../../lib/snapshot/open_repository.ts";
import { Workspace } from "../../lib/snapshot/workspace.ts";
import { Folder, scenario } from "../support/sandbox.ts";

async function freeze(repo, options) {
  const opened = await openAndStartScan(repo.root, { env: repo.box.env });
  const workspace = await Workspace.open(opened, { home: `${repo.box.home}/.rereview` });
  const { live } = await observe(workspace, { config: USUAL_CONFIG }, { loop: undefined });
  const checkout = await Checkout.open(workspace, "test", contentOf(live), options);
  return Object.assign(checkout, { files: new Folder(repo.box, checkout.root) });
}

const LISTING = "find . -path ./.git -prune -o ! -type d -printf '%p %y %m ' -exec cksum {} \\; | sort";

scenario("a checkout holds the subject and its history, and the user's .git is not touched", async (box) => {
  const repo = box.repo({ "a.js": "a\n", "gone.js": "g\n", "swap/inner": "i\n", ".gitignore": "*.log\n" });
  repo.sh("rm -r gone.js swap; echo s > swap; echo new > 'new file'; echo b >> a.js; chmod +x a.js; ln -s a.js link");
  const gitFiles = () => repo.sh("find .git -type f -printf '%p %T@\\n' | sort");
  const [before, subject] = [gitFiles(), repo.sh(LISTING)];
  using checkout = await freeze(repo.write({ "ignored.log": "x\n" }));
  assert.deepEqual([checkout.files.sh(LISTING), checkout.isWhole], [subject, true]);
  assert.equal(checkout.files.git("log", "--format=%s"), "Change");
  assert.match(checkout.files.git("diff", "HEAD", "--", "a.js"), /\+b/);
  assert.equal(gitFiles(), before);
});

scenario("each use starts from the subject, whatever the last program did, and sees a program's edits", async (box) => {
  const repo = box.repo({ "a.js": "a\n", "b.js": "b\n", "c/d.js": "d\n", ".gitignore": "*.log\n" });
  {
    using first = await freeze(repo.write({ "a.js": "1\n", "only-now": "x\n" }));
    first.files.sh("echo x > b.js; rm -r c; echo x > c; echo x > made; echo x > x.log; mkdir kept; touch kept/k");
    first.files.sh("git add -A; git commit -qm Mine; git config core.fsmonitor 'touch ../../ran'");
    const edits = await first.tree.storeEdits(await first.tree.editedPaths());
    assert.deepEqual(edits.map(({ path, from, to }) => `${path} ${!!from} ${!!to}`).sort(), [
      "b.js true true",
      "c false true",
      "c/d.js true false",
      "kept/k false true",
      "made false true",
    ]);
  }
  using second = await freeze(repo.write({ "a.js": "2\n", "only-now": null }), { keep: ["kept"] });
  assert.equal(second.files.sh("rm -r kept; git status --porcelain; ls .. ../.. | grep -c ran || true"), "M  a.js\n0");
  assert.equal(second.files.sh(LISTING), repo.sh(LISTING));
});

scenario("a damaged checkout is written anew, and one that lacks a blob says so", async (box) => {
  const repo = box.repo({ "a.js": "a\n", "b.js": "b\n" }).write({ "a.js": "1\n" });
  {
    using first = await freeze(repo);
    Deno.writeTextFileSync(`${first.folder}/index`, "junk");
  }
  repo.sh("rm -f .git/objects/$(git rev-parse HEAD:b.js | sed 's#..#&/#')");
  using second = await freeze(repo);
  assert.deepEqual([second.files.sh("ls"), second.isWhole], ["a.js", false]);
});

scenario("a sparse checkout stays sparse, and an unused checkout is pruned", async (box) => {
  const repo = box.repo({ "in/a.js": "a\n", "out/b.js": "b\n" });
  repo.git("sparse-checkout", "set", "in");
  const old = `${box.home}/.rereview/loops/gone-worktree/checkouts/reviewers`;
  repo.sh(`mkdir -p ${old}/tree; touch -d '8 days ago' ${old}/lock`);
  using checkout = await freeze(repo.write({ "in/a.js": "1\n" }));
  assert.deepEqual([checkout.files.sh("ls"), repo.sh(`ls ${old}`)], ["in", "lock"]);
});
