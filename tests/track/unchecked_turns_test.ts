// Turns whose work no stop shows to the guard.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { InProcessSession } from "../support/in_process_session.ts";

inProcessScenario("the guard logs an interrupted turn, and a conflict that an agent resolves", async (box) => {
  box.env.REREVIEW_NO_AI = "true";
  const repo = box.repo({ "a.js": "one\n" }).gates({ id: "tests", argv: ["false"] });
  await repo.expect(0, "enable", "--guard=gates");
  const newlyLogged = () => repo.sh("cd ~/.rereview; cat logs/guard.log 2>/dev/null || true; rm -f logs/guard.log");
  const session = new InProcessSession(repo);
  await session.turn("Explain");
  await session.prompt("Write");
  repo.write({ "a.js": "two\n" });
  assert.equal(newlyLogged(), "");
  await session.turn("Stop, and explain");
  assert.match(newlyLogged(), /^[^\n]*cut off[^\n]*$/);

  repo.sh("git switch -qc side; git commit -qam Two; git switch -q main; echo three >a.js; git commit -qam Three");
  await session.turn("Merge", "git merge side || echo both >a.js");
  assert.match(newlyLogged(), /merge has stopped half-way/);
  await session.turn("Commit", "git commit -qam Merge");
  assert.match(newlyLogged(), /HEAD has moved/);
});
