import assert from "node:assert/strict";
import { launch } from "puppeteer-core";
import { writeDemoRecords } from "../support/demo_home.ts";
import { Sandbox } from "../support/sandbox.ts";
import { scriptedAgent } from "../support/scripted_agent.ts";

const MARKUP =
  `</details></script><!--<img src="pwned.png" onerror="window.pwned=1"><script>window.pwned=1</script>'"&amp;`;
const FLAGS = [
  ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function pageTest(name, { count, old, dress = (text) => text }, body) {
  Deno.test({ name, sanitizeOps: false, sanitizeResources: false }, async () => {
    using box = new Sandbox();
    const repo = box.repo();
    const adopted_at = writeDemoRecords(`${box.home}/.rereview`, count, { root: repo.root, dress, old });
    const rules = [
      {
        id: "R-4f1c2",
        kind: "pattern",
        text: dress("Log with the project's logger, and never with console.log"),
        pattern: "console\\.log\\(",
        adopted_at,
      },
      {
        id: "R-9b07e",
        kind: "instruction",
        text: dress("Add no option that nothing uses yet"),
        category: "overengineering",
        adopted_at: "2026-12-10",
      },
    ];
    repo.write({ "rereview.jsonc": { version: 1, gates: [], rules } });
    const themes = scriptedAgent(
      box,
      `({ packet }) => ({ themes: [{ title: ${JSON.stringify(dress("Theme"))}, records: packet.records, remedy: ${
        JSON.stringify(dress("Remedy"))
      } }] })`,
    );
    repo.expect(0, "report", "--all", "--out", "../report.html", ...dress("") ? themes.flag : ["--no-ai"]);
    const browser = await launch({
      executablePath: repo.sh("command -v chromium"),
      args: FLAGS,
      userDataDir: `${box.folder}/browser`,
      env: box.env,
    });
    try {
      const page = await browser.newPage();
      await page.setViewport({ width: 1100, height: 900 });
      const [requests, errors] = [[], []];
      page.on("request", (request) => requests.push(request.url()));
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => errors.push(message.text()));
      await page.goto(`file://${box.folder}/report.html`);
      await body(page);
      assert.deepEqual([requests, errors], [[`file://${box.folder}/report.html`], []]);
    } finally {
      await browser.close();
    }
  });
}

const textsOf = (page, selector) => page.$$eval(selector, (elements) => elements.map(({ textContent }) => textContent));
const isWiderThanTheScreen = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");

pageTest("markup in every field stays text", { count: 70, dress: (text) => text + MARKUP }, async (page) => {
  await page.click("#more");
  await page.evaluate("document.querySelectorAll('details').forEach((record) => record.open = true)");
  assert.deepEqual(
    await page.evaluate(
      "['pwned' in window, ...['img', 'script', 'details'].map((tag) => document.querySelectorAll(tag).length)]",
    ),
    [false, 0, 2, 70],
  );
  for (
    const place of [
      "summary",
      "pre ins",
      "pre del",
      "pre span",
      ".entries strong",
      ".bars li",
      ".recurring h3",
      ".pair del",
      ".pair ins",
      "figcaption",
      ".command",
    ]
  ) {
    assert.ok((await textsOf(page, place)).some((text) => text.includes(MARKUP)), place);
  }
  await page.setViewport({ width: 360, height: 740 });
  assert.equal(await isWiderThanTheScreen(page), false);
});

pageTest("it works by keyboard, in light and dark, and on a phone", { count: 120, old: 8 }, async (page) => {
  const folder = Deno.env.get("SCREENSHOTS");
  const shoot = (name, options) => folder && page.screenshot({ path: `${folder}/${name}.png`, ...options });
  assert.deepEqual(await textsOf(page, ".entries > li > .tag"), ["less often", "too early to tell"]);
  assert.deepEqual((await textsOf(page, "h2")).slice(0, 4), [
    "What to do",
    "Corrected over time",
    "By stage",
    "By agent and model",
  ]);
  assert.match(
    (await textsOf(page, ".recurring > li"))[0],
    /^19 timesAdds an options.*Before.*options = \{\}.*Afterfunction add\(item\).*Drop the options.*rereview rules adopt R-/,
  );
  await shoot("report", { clip: { x: 0, y: 0, width: 1100, height: 1668 } });
  await page.keyboard.press("Tab");
  await page.keyboard.type("loses cents");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match((await textsOf(page, "details[open]"))[0], /This loses cents[^]*Math\.round/);
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  assert.notEqual(await background(), light);
  await shoot("record");
  await page.setViewport({ width: 360, height: 740 });
  assert.equal(await isWiderThanTheScreen(page), false);
  await shoot("phone", { clip: { x: 0, y: 0, width: 360, height: 1500 } });
});

pageTest("one record shows its correction, on a phone too", { count: 1 }, async (page) => {
  assert.deepEqual(await textsOf(page, ".headline"), ["Agents wrote 94 lines, and 3 were corrected: 3.2%."]);
  assert.deepEqual(await textsOf(page, ".pair pre"), ["return total * 1.2;", "return Math.round(cents * 1.2);"]);
  await page.setViewport({ width: 360, height: 740 });
  assert.equal(await isWiderThanTheScreen(page), false);
});

pageTest("a page with no record offers import", { count: 0 }, async (page) => {
  assert.match((await textsOf(page, ".headline"))[0], /rereview import/);
});

pageTest("10,000 records stay out of the document until they are asked for", { count: 10_000 }, async (page) => {
  assert.equal((await textsOf(page, "#status"))[0], "Showing 50 of 10000, newest first");
  assert.ok(await page.evaluate("document.querySelectorAll('*').length") < 3000);
  await page.type("#search", "b6589fc6");
  assert.equal((await textsOf(page, "#status"))[0], "Showing 1 of 1, newest first");
});
