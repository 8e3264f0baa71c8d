// One session that runs every released command with --json. `record_golden.ts` stores what a release printed, and
// `golden_test.ts` holds later code to it.

import { underAcceptance } from "./acceptance.ts";
import { finding } from "./scripted_agent.ts";
import { AgentSession } from "./tracking.ts";

/** Sentences for people, and values that differ from run to run. Of these only the type is promised. */
const FREE_KEYS = new RegExp(
  "^(next|reason|error|instructions|context|warnings|detail|base_description|git|version|script|schema|at|date|week|" +
    "duration_ms|prompt_bytes|packet_id|repo|repo_key|rule_hashes|.*_at)$",
);

function normalised(value, key, box) {
  const isFormatVersion = key === "schema" && typeof value === "number";
  if (FREE_KEYS.test(key) && value !== null && !isFormatVersion) {
    return `<${Array.isArray(value) ? "array" : typeof value}>`;
  }
  if (Array.isArray(value)) return value.map((item) => normalised(item, "", box));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, normalised(item, name, box)]));
  }
  if (typeof value !== "string") return value;
  if (value.includes(box.folder) || value === box.deno || /^\/(usr\/)?bin\//.test(value)) return "<path>";
  return /[0-9a-f]{7,}|\d{4}-\d\d-\d\d/.test(value) ? "<id>" : value;
}

/** Returns `{ exit, json }` for each step, by its name. */
export function runGoldenSession(box) {
  box.env.REREVIEW_NO_AI = "true";
  const { repo, agent } = underAcceptance(box, "BUG adds\n");
  const results = {};
  const step = (name, ...args) => {
    const { code, json } = repo.run(...args, "--json");
    results[name] = { exit: code, json: normalised(json, "", box) };
    return json;
  };

  step("accept status, before a round", "accept", "status");
  step("verify, with no verdict", "verify");
  step("accept review, FAIL", "accept", "review");
  step("verify, FAIL", "verify");
  step("accept dispose", "accept", "dispose", "F-001", "confirmed", "--reason", "Real");
  step("accept extend", "accept", "extend", "--reason", "More");
  step("accept resume, with a fix", "accept", "resume", "--fix");
  step("accept status, PASS", "accept", "status");
  step("verify, PASS", "verify");
  step("accept publish", "accept", "publish");
  step("verify, stale", "verify", "HEAD");
  step("accept amend", "accept", "amend", "--profile", "generic", "--reason", "Prose");

  const loop = box.repo({ "src/a.js": "one\n" }, "loop");
  Object.assign(repo, { root: loop.root });
  step("validate-config", "validate-config");
  step("list-adapters", "list-adapters");
  step("status, with no change", "status");
  step("review, with no change", "review");
  repo.write({ "src/a.js": "BUG \n" });
  const { run_record_path } = step("snapshot", "snapshot");
  step("gate, failing", "gate");
  step("inspect", "inspect");
  step("diff", "diff");
  step("validate-schema", "validate-schema", "--schema", "run-record", "--file", run_record_path);
  repo.write({ "src/a.js": "BUG\n" });
  step("review --dry-run", "review", "--dry-run");
  step("review, with findings", "review");
  step("status, with findings", "status");
  step("findings", "findings");
  step("findings dismiss", "findings", "dismiss", "F-002", "--reason", "Meant");
  step("review, clean", "review");
  step("findings reopen", "findings", "reopen", "F-002");
  repo.write({ "src/a.js": "BUG\nmore\n" });
  const { packet_id } = step("packet", "packet");
  repo.write({
    "../reply.json": { findings: [{ id: "F-002", state: "persists" }, finding("src/a.js", 2, "Odd", "low")] },
  });
  step("submit", "submit", "--packet", packet_id, "--file", "../reply.json");
  step("review --fix", "review", "--fix", "--only", "F-003", "--max-rounds", "2");
  step("review, with wrong usage", "review", "--only", "F-001");
  repo.write({ "src/a.js": "one\ntwo \n" });
  step("review --fix, of a gate's finding", "review", "--fix", "--restart", "--max-rounds", "1", "--agent", agent.path);

  Object.assign(repo, { root: box.repo({ "a.js": "" }, "tracked").root });
  step("init", "init");
  repo.commit();
  step("config", "config");
  step("setup", "setup", "--agent", "claude");
  step("enable", "enable");
  step("doctor", "doctor");
  const session = new AgentSession(repo);
  session.turn("Write", { "a.js": "run();\nlog();\n" });
  step("mark", "mark");
  session.turn("No logging", { "a.js": "run();\n" });
  step("status, while tracking", "status");
  repo.commit();
  step("settle", "settle");
  step("report", "report", "--all", "--no-ai");
  step("rules suggest", "rules", "suggest");
  step("rules list", "rules", "list");
  step("sweep", "sweep");
  step("disable", "disable");
  step("uninstall", "uninstall");
  return results;
}
