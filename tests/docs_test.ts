// The docs' links lead somewhere, and their examples print what they show. With `-- --write`, as in
// `deno task docs:examples`, an example that has changed is rewritten instead.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { commandReference } from "../scripts/reference.ts";
import { hasExamples, masked, matches, type, withCurrentOutput } from "./docs/examples.ts";
import { terminalPicture } from "./docs/picture.ts";
import { newShop } from "./docs/shop.ts";
import { SITUATIONS } from "./docs/situations.ts";
import { inProcessScenario } from "./support/in_process.ts";
import { CHECKOUT } from "./support/sandbox.ts";

const read = (page) => Deno.readTextFileSync(join(CHECKOUT, page));
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...[...Deno.readDirSync(join(CHECKOUT, "docs"))].flatMap(({ name }) => name.endsWith(".md") ? `docs/${name}` : []),
];

function expectFile(name, text) {
  if (Deno.args.includes("--write")) Deno.writeTextFileSync(join(CHECKOUT, name), text);
  else assert.equal(read(name), text);
}

Deno.test("docs/commands.md is what `deno task docs` writes", async () => {
  assert.equal(read("docs/commands.md"), await commandReference());
});

Deno.test("every link in the docs leads somewhere, and every flag that they name exists", () => {
  const reference = read("docs/commands.md");
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
    );
  const faults = [];
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      if (!existsSync(join(CHECKOUT, target)) || (anchor && !anchorsOf(target).includes(anchor))) {
        faults.push(`${page}: ${link}`);
      }
    }
    for (const [, name, rest] of read(page).matchAll(/`(?:rereview )?((?:accept |rules )?[a-z]+)( [^`]*)`/g)) {
      const help = reference.split(/^## /m).find((section) => section.startsWith(`${name}\n`));
      for (const flag of help && page !== "docs/switching.md" ? rest.match(/--[a-z-]+/g) ?? [] : []) {
        if (!help.includes(flag)) faults.push(`${page}: ${name} ${flag}`);
      }
    }
  }
  assert.deepEqual(faults, []);
});

Deno.test("the README links to every page", () => {
  assert.deepEqual(PAGES.slice(1).filter((page) => !read("README.md").includes(`](${page})`)), []);
});

Deno.test("an example may differ from its output in times, hashes and the lines that it leaves out, and no more", () => {
  const written = "snapshot b305b88eb8cc on 2026-03-31\n…\npassed  test  0.2 s\n";
  assert.ok(matches(written, "snapshot 0123456789ab on 2027-01-02\none\ntwo\npassed  test  11.0 s\n"));
  assert.ok(!matches(written, "snapshot 0123456789ab on 2027-01-02\none\nfailed  test  0.2 s\n"));
  assert.ok(!matches(written, "snapshot 0123456789ab on 2027-01-02\none\npassed  test  0.2 s\nmore\n"));
  assert.ok(!matches("1 finding\n", "2 finding\n"));
  assert.ok(!matches("", "rereview: error: No\n"));
});

for (const page of PAGES.filter((page) => hasExamples(read(page)))) {
  inProcessScenario(`the examples of ${page} print what it shows`, async (box) => {
    expectFile(page, await withCurrentOutput(read(page), newShop(box)));
  });
}

inProcessScenario("the README's picture is of a real run", async (box) => {
  const shop = newShop(box);
  await SITUATIONS["a branch with a bug"](shop);
  let session = "";
  for (const command of ["rereview review", "rereview review --fix"]) {
    session += `\x1b[36m$ \x1b[1m${command}\n${(await type(shop, command)).shown}\n`;
  }
  const picture = terminalPicture(session);
  if (masked(picture) !== masked(read("docs/review.svg"))) expectFile("docs/review.svg", picture);
});
