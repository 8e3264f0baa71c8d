// What a page can ask for with `<!-- given: NAME -->`: the steps that its reader has taken before an example.

import { InProcessSession } from "../support/in_process_session.ts";
import { Past } from "../support/past_sessions.ts";
import { DISCOUNT, FIXED_DISCOUNT, TOTAL } from "./shop.ts";

const GATES = [
  { id: "secrets", argv: ["__builtin__:secrets"] },
  {
    id: "test",
    argv: ["node", "--test", "--test-reporter={node_reporter}", "--test-reporter-destination={report}"],
    parser: { type: "node-test" },
    trusted: true,
    allow_in_ci: true,
  },
];

function commitToMain(shop, files, message) {
  shop.commit(files, message);
  shop.git("push", "-q");
}

async function setUp(shop) {
  commitToMain(shop, { "rereview.jsonc": `${JSON.stringify({ version: 1, gates: GATES }, null, 2)}\n` }, "Add gates");
  await shop.expect(0, "config", "set", "agent", "claude");
}

async function branchWith(shop, discount) {
  await setUp(shop);
  shop.git("switch", "-qc", "discounts");
  shop.commit({ "src/discount.js": discount }, "Add discounts");
}

function logging(name, call) {
  return `export function ${name}(order) {\n  ${call}(order);\n  return order.id;\n}\n`;
}

/** The commit hook would start an analysis in the background, and the page would not know when that ends. */
async function correctedCommits(shop, names) {
  const quiet = shop.with({ env: { REREVIEW_NO_AI: "true" } });
  shop.git("config", "rereview.enabled", "true");
  for (const [index, name] of names.entries()) {
    const session = new InProcessSession(quiet, name);
    const path = `src/${name}.js`;
    await session.turn(`Add ${name}`, { [path]: logging(name, "console.log") });
    await session.turn("Use our logger", { [path]: logging(name, "log.debug") });
    // Records are ordered by the second of their commit.
    const date = new Date(Date.now() + index * 2000).toISOString();
    shop.sh(`git add ${path}; GIT_COMMITTER_DATE=${date} git -c core.hooksPath=/dev/null commit -qm 'Add ${name}'`);
    await quiet.expect(0, "settle");
  }
  await shop.expect(0, "analyze", "--agent", "claude");
}

export const SITUATIONS = {
  "a config and an agent": setUp,

  "a branch with a bug": (shop) => branchWith(shop, DISCOUNT),

  "a branch with no bug": (shop) => branchWith(shop, FIXED_DISCOUNT),

  "a review with a finding": (shop) => shop.review(1),

  "a clean review": (shop) => shop.review(0),

  async "a PASS"(shop) {
    shop.write({ "../charter.md": "# Discounts\n\n## Acceptance criteria\n\n- No price is ever negative\n" });
    await shop.expect(0, "accept", "init", "--charter", "../charter.md");
    await shop.expect(0, "accept", "review");
  },

  "the hooks are set up": (shop) => shop.sh("rereview setup --agent claude"),

  "an agent's commit and a correction"(shop) {
    shop.commit({ "src/checkout.js": logging("checkout", "console.log") }, "Add checkout");
    shop.commit({ "src/checkout.js": logging("checkout", "log.debug") }, "Use our logger");
  },

  "the branch is a teammate's": (shop) =>
    shop.sh("git push -q origin discounts; git switch -q main; git branch -qD discounts"),

  "an edit": (shop) => shop.write({ "src/total.js": `// Prices are in cents.\n${TOTAL}` }),

  "an edit that breaks a test": (shop) => shop.write({ "src/total.js": TOTAL.replace("sum + price", "sum * price") }),

  "an edit with a trailing blank": (shop) => shop.write({ "src/total.js": TOTAL.replace("{\n", "{ \n") }),

  "an edit with a debugger statement": (shop) =>
    shop.write({ "src/total.js": TOTAL.replace("  return", "  debugger;\n  return") }),

  "an edit and a new lock file": (shop) =>
    shop.write({ "src/total.js": `// Prices are in cents.\n${TOTAL}`, "package-lock.json": { lockfileVersion: 3 } }),

  "a new lint error beside an old one"(shop) {
    const old = `var currency = "EUR";\nexport { currency };\n${TOTAL}`;
    commitToMain(shop, { "src/total.js": old }, "Add the currency");
    shop.write({ "src/total.js": old.replace("  return", "  debugger;\n  return") });
  },

  "a commit that was corrected": (shop) => correctedCommits(shop, ["checkout"]),

  "two commits that were corrected": (shop) => correctedCommits(shop, ["checkout", "refund"]),

  "a new console.log": (shop) => shop.write({ "src/ship.js": logging("ship", "console.log") }),

  "an agent's old transcript"(shop) {
    const past = Object.assign(Object.create(Past.prototype), {
      box: shop.box,
      repo: shop,
      now: Date.now() - 3600_000,
    });
    const session = past.session("claude").say("Add checkout");
    session.write("src/checkout.js", logging("checkout", "console.log"));
    session.say("Use our logger").edit("src/checkout.js", "console.log", "log.debug");
    past.commit({}, "Add checkout");
  },
};
