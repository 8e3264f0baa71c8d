// Measures bringing a checkout up to date with a one-file edit. No command does only that, so it is timed in process.

import assert from "node:assert/strict";
import { USUAL_CONFIG } from "../../lib/config/load.ts";
import { Checkout, contentOf } from "../../lib/snapshot/checkout/checkout.ts";
import { observe } from "../../lib/snapshot/observe.ts";
import { openAndStartScan } from "../../lib/snapshot/open_repository.ts";
import { Workspace } from "../../lib/snapshot/workspace.ts";
import { report, ROUNDS } from "./measure.ts";

async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const median = (times) => times.sort((a, b) => a - b)[Math.floor(times.length / 2)];

export async function benchCheckout(repo, name, edit) {
  const opened = await openAndStartScan(repo.root, { env: repo.box.env });
  const workspace = await Workspace.open(opened, { home: `${repo.box.folder}/checkout-home` });
  const { reread } = await observe(workspace, { config: USUAL_CONFIG }, { loop: undefined });
  const status = () => repo.git("status", "--porcelain=v2", "-uall");
  const freezeEdit = async () => {
    edit();
    const live = await reread();
    let root;
    const time = await timed(async () => {
      using checkout = await Checkout.open(workspace, "bench", contentOf(live));
      root = checkout.root;
    });
    for (const { path } of live.content) assert.equal(repo.read(`${root}/${path}`), repo.read(path));
    return time;
  };
  const first = await freezeEdit();
  // Git reads a file again for as long as it is no older than the index.
  repo.sh("sync; sleep 2");
  const second = await freezeEdit();
  const [freezes, statuses] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    freezes.push(await freezeEdit());
    statuses.push(await timed(status));
  }
  report(`${name} / git status`, median(freezes), median(statuses), 2);
  report("  the first use", first, median(statuses));
  report("  the second use", second, median(statuses));
}
