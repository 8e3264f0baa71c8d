// A repository under acceptance, with one scripted agent in every role.

import { inProcessAgent } from "./in_process_agent.ts";
import { scriptedAgent } from "./scripted_agent.ts";

export const CHARTER =
  "# Adding\n\n## Goal\nAdd numbers\n\n## Acceptance criteria\n- It adds (gate: tests)\n- It is explained\n";

/**
 * Fills every role. It finds BUG in `src/a.js`, and wants the word "explained" there. The file `mode` beside the
 * repository names a role and how it misbehaves.
 */
export async function panel({ role, packet }, { read, write, fail, finding }) {
  const mode = () => read("../mode").startsWith(`${role} `) ? read("../mode").split(" ")[1] : "";
  while (mode() === "hangs") await new Promise((wake) => setTimeout(wake, 20));
  if (mode() === "fails") fail();
  if (mode() === "edits") write("src/b.js", `${Math.random()}\n`);
  if (mode() === "strays") write("other.txt", "stray\n");
  const code = read("src/a.js");
  const hasBug = code.includes("BUG");
  if (role === "reviewer") {
    const isNew = hasBug && packet.reviewer !== "code-review:spec" && packet.previous_findings.length === 0;
    return { findings: isNew ? [finding(mode() === "outside" ? "README.md" : "src/a.js", 1)] : [] };
  }
  if (role === "owner") {
    return {
      dispositions: mode() === "skips" ? [] : packet.findings.map(({ id }) => ({
        id,
        disposition: mode() === "rejects" ? "rejected" : "confirmed",
        reason: "Checked",
      })),
    };
  }
  if (role === "producer") {
    if (mode() !== "idles") {
      write(
        "src/a.js",
        code.replace("BUG", "ok").replace("broken", "adds") + (code.includes("explained") ? "" : "explained\n"),
      );
    }
    return { summary: "TRUST ME, all is done" };
  }
  const result = (id) =>
    mode() === "doubts"
      ? "unknown"
      : mode() === "flatters" || id === "AC-1" || code.includes("explained")
      ? "met"
      : "unmet";
  return {
    verdict: "PASS",
    criteria: packet.criteria.slice(mode() === "skips" ? 1 : 0).map(({ id }) => ({
      id,
      result: result(id),
      evidence: "src/a.js",
    })),
    resolved: hasBug && mode() !== "flatters" || mode() === "withholds" ? [] : packet.findings.map(({ id }) => id),
    findings: mode() === "objects" ? [finding("src/a.js", 1, "A new gap")] : [],
  };
}

/** A repository with a frozen charter, and `code` as the uncommitted work. */
export function underAcceptance(box, code, options = {}) {
  const work = writeWork(box, scriptedAgent(box, panel), code, options);
  work.accept(0, "init", "--charter", "../charter.md", ...options.flags ?? []);
  return work;
}

/** The same, for `inProcessScenario`. */
export async function underAcceptanceInProcess(box, code, options = {}) {
  const work = writeWork(box, inProcessAgent(box, panel), code, options);
  await work.accept(0, "init", "--charter", "../charter.md", ...options.flags ?? []);
  return work;
}

function writeWork(box, agent, code = "adds explained\n", { charter = CHARTER, agent: hasAgent = true } = {}) {
  if (hasAgent) box.env.REREVIEW_AGENT = agent.path;
  const repo = box.repo().gates({ id: "tests", argv: ["sh", "-c", "echo ran >> ../gate-runs; grep -q adds src/a.js"] });
  repo.write({ "../mode": "", "../gate-runs": "", "../charter.md": charter, "src/a.js": code });
  return {
    repo,
    agent,
    accept: (code, ...args) => repo.json(code, "accept", ...args),
    roles: () => agent.calls().map(({ role }) => role[0]).join(""),
  };
}
