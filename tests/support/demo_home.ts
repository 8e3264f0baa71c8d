// Made-up records in the stored format, for the page's tests, its screenshot and the benchmark.

import { createHash } from "node:crypto";

const PROBLEMS = [
  [
    "convention",
    "lint",
    "src/checkout.js",
    "Logs with console.log, and not the project's logger",
    "console.log(order);",
    "log.debug(order);",
    "Use our logger",
  ],
  [
    "correctness",
    "test",
    "src/prices.js",
    "Rounds money as a float",
    "return total * 1.2;",
    "return Math.round(cents * 1.2);",
    "This loses cents",
  ],
  [
    "overengineering",
    "claude_md",
    "src/cart.js",
    "Adds an options object that nothing uses",
    "function add(item, options = {}) {",
    "function add(item) {",
    "Drop the options",
  ],
  [
    "design-gap",
    "prompt",
    "src/api/orders.js",
    "Returns every order, with no paging",
    "return orders;",
    "return page(orders, cursor);",
    "It needs paging",
  ],
  [
    "new-scope",
    "none",
    "docs/api.md",
    "Documents the endpoint too",
    "TBD",
    "GET /orders lists orders.",
    "Document it as well",
  ],
  [
    "security",
    "test",
    "src/api/orders.js",
    "Does not check who owns the order",
    "const order = find(id);",
    "const order = findOwn(user, id);",
    "Check the owner",
  ],
];
const SUBJECTS = [
  "Add gift cards",
  "Page the order list",
  "Show tax in the cart",
  "Retry failed payments",
  "Export invoices",
  "Merge guest carts",
];
const WRITERS = [
  { agent: "claude", model: "model-large" },
  { agent: "claude", model: "model-large" },
  { agent: "claude", model: "model-small" },
  { agent: "codex", model: "model-medium" },
  { agent: "gemini", model: null },
];
const DAY_MS = 24 * 3600_000;

const patch = (file, removed, added) =>
  `diff --git a/${file} b/${file}\n--- a/${file}\n+++ b/${file}\n@@ -1,${removed.length} +1,${added.length} @@\n${
    [...removed.map((line) => `-${line}\n`), ...added.map((line) => `+${line}\n`)].join("")
  }`;

/**
 * Writes `count` records over twelve weeks, and returns when the logging mistake stops. `dress` may change every text.
 * The first `old` of them are from before corrections were counted.
 */
export function writeDemoRecords(home, count, { root = "/no/such/shop", dress = (text) => text, old = 0 } = {}) {
  const start = Date.UTC(2026, 8, 28, 12);
  const halfway = start + 42 * DAY_MS;
  for (let number = 0; number < count; number++) {
    const commit = createHash("sha1").update(String(number)).digest("hex");
    const roll = (place, sides) => parseInt(commit.slice(place * 3, place * 3 + 3), 16) % sides;
    const time = start + number / count * 82 * DAY_MS;
    const at = new Date(time).toISOString();
    const kind = [0, 0, 0, 0, 1, 1, 2, 2, 3, 4, 5, -1, -1, -1][roll(0, 14)];
    const problem = kind === 0 && time > halfway && roll(1, 8) > 0 ? undefined : PROBLEMS[kind];
    const [category, avoidable_by, path = "src/index.js", summary, wrong = "ready();", right, said] =
      problem?.map((text, place) => place > 1 ? dress(text) : text) ?? [];
    const none = { added: 0, removed: 0 };
    const [hand_edit, directed] = problem
      ? [{ added: roll(2, 6), removed: roll(3, 7) }, { added: 1 + roll(4, 16), removed: 1 + roll(5, 18) }]
      : [none, none];
    const review = { added: hand_edit.added + directed.added, removed: hand_edit.removed + directed.removed };
    const lines = {
      agent: { added: 20 + roll(6, 90), removed: roll(7, 9) },
      review,
      hand_edit,
      directed,
      auto_fix: none,
      unknown: none,
    };
    const id = `${at.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${commit.slice(0, 12)}`;
    const stage = roll(10, 4) === 0 ? "before_merge" : "before_commit";
    const isDiscarded = !problem && number >= old && roll(11, 14) === 0;
    const written = lines.agent.added + directed.added;
    const corrections = { written, corrected: 0, before_commit: 0, before_merge: 0, thrown_away: 0, unknown: 0 };
    corrections.corrected = isDiscarded ? written : Math.min(written, review.removed);
    corrections[isDiscarded ? "thrown_away" : stage] = corrections.corrected;
    const { agent, model } = WRITERS[roll(12, WRITERS.length)];
    const meta = {
      ...number < old ? {} : {
        corrections,
        writers: [{ agent, model: model && dress(model), corrections }],
        person: `dev${number % 3}@example.com`,
        outcome: isDiscarded ? "discarded" : null,
      },
      ...{
        schema: 1,
        id,
        repo: dress("shop"),
        root,
        common_dir: `${root}/.git`,
        branch: "main",
        base: null,
        commit,
        rebased_to: null,
        superseded_by: null,
      },
      ...{
        subject: dress(SUBJECTS[roll(8, SUBJECTS.length)]),
        committed_at: at,
        updated_at: at,
        agents: [agent],
        task: "",
      },
      ...{
        pass_through: !problem && !isDiscarded,
        reworked: !!problem,
        feedback_count: problem ? 1 : 0,
        lines,
        files: [{ path, lines }],
        left_out: [],
      },
      follow_ups: problem && roll(9, 5) === 0 ? [{ commit, files: [{ path, added: 4, removed: 5 }] }] : [],
    };
    const change = {
      file: path,
      category,
      summary,
      evidence: wrong,
      root_cause: dress("Nothing told the agent."),
      avoidable_by,
      attribution: "mixed",
      lines: review.added + review.removed,
    };
    const calls = problem ? [{ agent: "claude", duration_ms: 9000, cost_usd: 0.02, tokens: 7000 }] : [];
    const files = {
      "meta.json": JSON.stringify(meta),
      "analysis.json": JSON.stringify({
        schema: 1,
        status: problem ? "done" : "not-needed",
        error: null,
        truncated: [],
        changes: problem ? [change] : [],
        calls,
      }),
      "agent.patch": patch(path, [], ["export function run(order) {", `  ${wrong}`, "}"]),
      "review.patch": problem ? patch(path, [`  ${wrong}`], [`  ${right}`]) : "",
      "feedback.md": problem ? `## ${at}\n\n${said}\n` : "",
    };
    if (problem && number >= old) {
      const numbers = Array.from({ length: corrections.corrected }, (_, line) => line);
      const run = { path, stage, by: "directed", commit: null, written: numbers, asked: said };
      files["corrections.json"] = JSON.stringify({
        schema: 1,
        corrections: [{ ...run, before: [`  ${wrong}`], after: [`  ${right}`] }],
      });
    }
    const folder = `${home}/records/shop-demo/${id}`;
    Deno.mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(`${folder}/${name}`, text);
  }
  return new Date(halfway).toISOString();
}
