// The small project that the manual's examples are about, and the scripted model that stands in for Claude Code there.

import { Buffer } from "node:buffer";
import { inProcessAgent } from "../support/in_process_agent.ts";

export const TOTAL = `export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
`;

export const DISCOUNT = `export function discounted(price, percent) {
  return price * (100 - percent) / 100;
}
`;

const RANGE_CHECK = '  if (percent > 100) throw new RangeError("percent is over 100");\n';
export const FIXED_DISCOUNT = DISCOUNT.replace("\n", `\n${RANGE_CHECK}`);

const TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/total.js";

test("adds the prices", () => assert.ok(total([2, 3]) === 5, "2 and 3 should give 5"));
`;

/** A Node project on `main`, pushed to `origin`, with no config. */
export function newShop(box) {
  scriptClaude(box);
  box.tool("deno", `exec '${box.deno}' "$@"`);
  const shop = box.repo({}, "home/shop");
  shop.sh("git config --global user.email you@example.com");
  shop.commit({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "src/total.js": TOTAL,
    "test/total.test.js": TEST,
  }, "Add totals");
  shop.sh("git init -q --bare ../shop.git; git remote add origin ../shop.git; git push -qu origin main");
  return shop;
}

function scriptClaude(box) {
  inProcessAgent(box, ({ role, prompt }, tools) => ({
    is_error: false,
    structured_output: answer(role, Buffer.from(prompt, "base64").toString(), tools),
  }), "model");
  box.tool(
    "claude",
    `printf '{"role":"%s","prompt":"%s"}\\n' "$REREVIEW_AGENT_CALL" "$(base64 | tr -d '\\n')" | model`,
  );
}

/** It knows one bug, a discount with no upper limit, and one habit, logging with `console.log`. */
function answer(role, prompt, { sh, write }) {
  const named = (pattern) => [...new Set(prompt.match(pattern))];
  const ids = named(/\bF-\d{3}\b/g);
  const hasBug = () => sh("cat src/discount.js 2>/dev/null || true") === DISCOUNT.trimEnd();
  switch (role) {
    case "reviewer":
      if (ids.length > 0) return { findings: ids.map((id) => ({ id, state: hasBug() ? "persists" : "fixed" })) };
      return { findings: hasBug() && prompt.includes("100 - percent") ? [NEGATIVE_PRICE] : [] };
    case "producer":
      write("src/discount.js", FIXED_DISCOUNT);
      return { summary: "Refused a percent over 100" };
    case "owner":
      return {
        dispositions: ids.map((id) => ({ id, disposition: "confirmed", reason: "No caller checks the percent" })),
      };
    case "evaluator":
      return {
        criteria: named(/\bAC-\d\b/g).map((id) => ({ id, result: "met", evidence: "See src/discount.js" })),
        resolved: hasBug() ? [] : ids,
        findings: [],
      };
    case "analyst":
      return { changes: named(/(?<=\+\+\+ b\/)\S+/g).map((file) => ({ file, ...LOGGING })) };
    case "summarizer":
      return { themes: [{ ...USE_THE_LOGGER, records: named(/(?<="record":")[^"]+(?=.*console\.log)/g) }] };
  }
}

const NEGATIVE_PRICE = {
  severity: "high",
  location: { file: "src/discount.js", line: 2 },
  problem: "A discount over 100% makes the price negative",
  reason: "discounted(200, 150) gives -100",
};

const LOGGING = {
  category: "convention",
  summary: "Logs with console.log, and not the project's logger",
  evidence: "Use our logger",
  root_cause: "The project's logger is named in no instruction file",
  avoidable_by: "lint",
};

const USE_THE_LOGGER = {
  title: "Logs with console.log",
  remedy: "Log with log.debug, never console.log",
  kind: "pattern",
  pattern: "console\\.log\\(",
  paths: ["src/**"],
};
