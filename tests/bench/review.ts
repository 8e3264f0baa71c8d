// What a round of review costs, in time and in the bytes that the agent is sent.

import { numbered } from "../support/sandbox.ts";
import { againstFloor, report, verdict } from "./measure.ts";

/** A reviewer that answers at once, and keeps what it was sent. */
function instantReviewer(box) {
  box.tool("instant", `cat > '${box.folder}/call.json'; echo '{"findings": []}'`);
  return [...box.argv(), "review", "--agent", `${box.folder}/bin/instant`];
}

export function benchPacket(box, name) {
  const repo = box.repo(undefined, "fifty");
  for (let index = 0; index < 50; index++) {
    repo.write({ [`src/file${index}.ts`]: numbered(30, `// file ${index}, line`) });
  }
  const sizes = ["", "// fixed\n"].map((fix) => {
    repo.write({ "src/file0.ts": repo.read("src/file0.ts") + fix }).must(instantReviewer(box));
    const { packet, prompt } = repo.readJson("../call.json");
    return [JSON.stringify(packet).length, prompt.length];
  });
  const share = (at) => `${sizes[1][at]} B / ${sizes[0][at]} B = ${(sizes[1][at] / sizes[0][at]).toFixed(3)}`;
  console.log(`${name.padEnd(52)}${share(0).padEnd(26)}target 0.1: ${verdict(sizes[1][0] <= sizes[0][0] / 10)}`);
  console.log(`${"  the whole prompt, instructions included".padEnd(52)}${share(1)}`);
}

/** The time includes the no-op gate and the instant reviewer, so it is an upper bound. */
export function benchRound(repo, name, fix) {
  report(`${name} / floor`, ...againstFloor(repo, { argv: instantReviewer(repo.box), before: fix }), 3);
}
