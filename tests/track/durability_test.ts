import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";

/** The inodes that were synced while `work` ran, in order. An inode stays the same when its file is renamed. */
async function syncedDuring(work) {
  const { prototype } = Deno.FsFile;
  const { syncSync } = prototype;
  const inodes = [];
  prototype.syncSync = function () {
    inodes.push(this.statSync().ino);
    syncSync.call(this);
  };
  try {
    await work();
  } finally {
    prototype.syncSync = syncSync;
  }
  return inodes;
}

scenario("a record is on the disk before the chain lets go of its work, and no prompt or stop waits", async (box) => {
  const work = new TrackedWork(box.repo());
  const duringTurns = await syncedDuring(async () => {
    await work.turn("Write", "seq 3 > a.txt");
    await work.turn("Fewer", "seq 2 > a.txt");
  });
  assert.deepEqual(duringTurns, []);

  const assertSyncedBeforeChain = (synced, patterns) => {
    const positionOf = (path) => synced.lastIndexOf(Deno.statSync(path).ino);
    const chain = positionOf(work.repo.sh("ls ~/.rereview/chains/*/chain.json"));
    for (const path of work.repo.sh(`cd ~/.rereview; realpath ${patterns}`).split("\n")) {
      assert.ok(positionOf(path) >= 0 && positionOf(path) < chain, path);
    }
  };
  const duringCommit = await syncedDuring(() => work.do(COMMIT_ALL));
  assertSyncedBeforeChain(duringCommit, ". records records/* records/*/* records/*/*/*");
  const duringAmend = await syncedDuring(() => work.do("echo mine >> a.txt; git commit -qa --amend --no-edit"));
  assertSyncedBeforeChain(duringAmend, "records/*/* records/*/*/*");
});
