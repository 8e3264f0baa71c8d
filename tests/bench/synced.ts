// Whether a report grows in step with the number of records that teammates have shared.

import { createHash } from "node:crypto";
import { writeDemoRecords } from "../support/demo_home.ts";
import { medians, peakMegabytes, report } from "./measure.ts";

const CLONES = 20;

/** A clone with a home of its own, which has synced `total` variations of `rows`. */
function syncedClone(box, rows, total) {
  const origin = box.clone(box.repo(undefined, `source${total}`), `origin${total}`, "--bare");
  for (let clone = 0; clone < CLONES; clone++) {
    const lines = Array.from({ length: total / CLONES }, (_, index) => {
      const { folder: _folder, root: _root, repo: _repo, ...row } = rows[index % rows.length];
      const commit = createHash("sha1").update(`${clone} ${index}`).digest("hex");
      // The demo's dates may lie ahead, which sync would refuse.
      const at = new Date(Date.now() - (index * CLONES + clone) / total * 365 * 24 * 3600_000).toISOString();
      return JSON.stringify({ ...row, schema: 1, id: commit.slice(0, 28), commit, committed_at: at, updated_at: at });
    });
    origin.write({ "../shared.jsonl": lines.join("\n") }).sh(`
      tree=$(printf '100644 blob %s\\trecords.jsonl\\n' $(git hash-object -w ../shared.jsonl) | git mktree)
      git update-ref refs/rereview-team/${String(clone).padStart(16, "0")} $(git commit-tree -m Records $tree)`);
  }
  const home = `${box.folder}/synced-home${total}`;
  const clone = box.clone(origin, `synced${total}`).with({ env: { REREVIEW_HOME: home } });
  clone.expect(0, "sync");
  const { fetched } = clone.json(0, "sync");
  if (fetched.records !== total) throw new Error(`${fetched.records} records arrived, and not ${total}`);
  const argv = ["env", `REREVIEW_HOME=${home}`, ...box.argv(), "report", "--all", "--no-ai", "--repo", clone.root];
  if (!clone.must(argv).includes("Agents wrote")) throw new Error("The report does not cover the synced records");
  return { argv };
}

export function benchSynced(box, name) {
  const here = box.at(".");
  writeDemoRecords(`${box.folder}/demo-home`, 500);
  const { records } = here.with({ env: { REREVIEW_HOME: `${box.folder}/demo-home` } }).json(0, "report", "--no-ai");
  const [few, many] = [10_000, 100_000].map((total) => syncedClone(box, records, total));
  const times = medians(here, { few, many }, 5);
  report(name, times.many, times.few, 12);
  const peak = peakMegabytes(here, many.argv);
  if (peak) console.log(`  its peak memory: ${peak.toFixed(0)} MB`);
}
