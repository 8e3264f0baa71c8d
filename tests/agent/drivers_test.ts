// Each CLI is replaced by a script that replays a real capture. `deno task test:agents` runs the CLIs themselves.

import assert from "node:assert/strict";
import { strictSchema } from "../../lib/agent/codex.ts";
import { REVIEWER_REPLY_SCHEMA } from "../../lib/review/packets/reply.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";

const CAPTURES = [
  ["claude", "not-logged-in.json", 1, /Not logged in/, /^Log in/],
  ["claude", "429.json", 1, /429/, /quota/],
  ["claude", "sigint.json", 0, /It failed/],
  ["claude", "max-budget.json", 1, /budget/i],
  ["claude", "schema-retries-exhausted.json", 1, /structured output after 5 attempts/],
  ["claude", "success-without-structured-output.json", 0, /invalid: it is not JSON: Looks fine/],
  ["claude", "structured.json", 0, /invalid: "findings" is missing/],
  ["codex", "401.jsonl", 1, /401 Unauthorized/, /codex login/],
  ["codex", "429.jsonl", 1, /429/, /quota/],
  ["codex", "missing-key.jsonl", 1, /Missing environment variable/, /^Log in/],
  ["codex", "schema-ignored.jsonl", 0, /not JSON: Looks fine/],
  ["codex", "structured.jsonl", 0, /invalid: "findings" is missing/],
  ["gemini", "401.stderr.json", 145, /401: mock 401/, /^Log in/],
  ["gemini", "missing-key.stderr.json", 41, /GEMINI_API_KEY/, /^Log in/],
  ["gemini", "success-after-block.json", 0, /not JSON: Fixed add/],
];

scenario("no failure of an agent CLI reads as a review, whatever it is labelled", (box) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  for (const [agent, capture, code, reason, next = /rereview review/] of CAPTURES) {
    const replay = `cat '${CHECKOUT}/tests/fixtures/agents/${agent}/${capture}' ${
      capture.includes("stderr") ? ">&2" : ""
    }`;
    box.tool(agent, `cat >/dev/null; echo 'a line of logging' >&2; ${replay}; exit ${code}`);
    const result = repo.expect(4, "review", "--agent", agent, "--json").json;
    assert.equal(result.status, "error", capture);
    assert.match(result.reason, reason);
    assert.match(result.next, next);
  }
});

Deno.test("Codex gets a schema in which every key is required, and each one that was optional takes null", () => {
  const check = (strict, loose) => {
    if (strict.items) return check(strict.items, loose.items);
    if (!strict.properties) return;
    assert.equal(strict.additionalProperties, false);
    assert.deepEqual(strict.required, Object.keys(strict.properties));
    for (const [key, inner] of Object.entries(strict.properties)) {
      assert.ok(loose.required.includes(key) || inner.type.includes("null"), key);
      check(inner, loose.properties[key]);
    }
  };
  check(strictSchema(REVIEWER_REPLY_SCHEMA), REVIEWER_REPLY_SCHEMA);
});
