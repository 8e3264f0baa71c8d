// The docs' links lead somewhere, and their commands run.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { commandReference } from "../scripts/reference.ts";
import { writeDemoRecords } from "./support/demo_home.ts";
import { CHECKOUT, scenario } from "./support/sandbox.ts";

const read = (page) => Deno.readTextFileSync(join(CHECKOUT, page));
const PAGES = [
  "README.md",
  ...[...Deno.readDirSync(join(CHECKOUT, "docs"))].flatMap(({ name }) => name.endsWith(".md") ? `docs/${name}` : []),
];
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, body]) => body);

Deno.test("docs/commands.md is what `deno task docs` writes", async () => {
  assert.equal(read("docs/commands.md"), await commandReference());
});

Deno.test("every link in the docs leads somewhere, and every flag that they name exists", () => {
  const reference = read("docs/commands.md");
  for (const page of PAGES) {
    for (const [, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      Deno.statSync(join(CHECKOUT, target));
      if (anchor) {
        assert.match(read(target), new RegExp(`^#+ ${anchor.replaceAll("-", "[ -]")}$`, "im"), `${page}: ${anchor}`);
      }
    }
    for (const [, name, rest] of read(page).matchAll(/`(?:rereview )?((?:accept |rules )?[a-z]+)( [^`]*)`/g)) {
      const help = reference.split(/^## /m).find((section) => section.startsWith(`${name}\n`));
      for (const flag of help && page !== "docs/switching.md" ? rest.match(/--[a-z-]+/g) ?? [] : []) {
        assert.ok(help.includes(flag), `${page}: ${name} ${flag}`);
      }
    }
  }
});

/** Stands in for Claude Code, and finds nothing wrong. */
const CONTENT_CLAUDE = `cat >/dev/null; echo '${
  JSON.stringify({
    is_error: false,
    structured_output: {
      findings: [],
      themes: [],
      changes: [],
      criteria: ["AC-1", "AC-2"].map((id) => ({ id, result: "met", evidence: "Seen" })),
    },
  })
}'`;

for (const page of PAGES) {
  const commands = blocksOf(page, "sh").flatMap((block) => block.split("\n")).filter((line) =>
    /^(echo .*\| )?rereview /.test(line)
  );
  if (commands.length === 0) continue;
  scenario(`the commands of ${page} run, in order`, (box) => {
    box.tool("claude", CONTENT_CLAUDE);
    writeDemoRecords(`${box.folder}/teammate-home`, 3);
    const repo = box.repo({ "charter.md": blocksOf("docs/acceptance.md", "markdown")[0], "src/a.js": "one\n" });
    repo.commit({
      "rereview.jsonc": {
        version: 1,
        gates: [{ id: "tests", argv: ["true"], trusted: true, allow_in_ci: true }, {
          id: "style",
          argv: ["__builtin__:whitespace"],
        }],
      },
    });
    repo.commit({ "src/a.js": "two\n" });
    if (commands.some((line) => line.includes("F-001"))) repo.write({ "src/b.js": "trailing \n" }).review(1);
    repo.write({ "src/a.js": "three\n" });
    if (page === "docs/acceptance.md") repo.expect(0, "config", "set", "agent", "claude");
    for (const line of commands) {
      if (line.startsWith("rereview init ")) repo.write({ "rereview.jsonc": null });
      if (line.includes("--charter") && page === "README.md") {
        repo.write({ "charter.md": repo.read("charter.md").replace("tests", "secrets").replace("- src/", "") });
      }
      const script = line.replace("record PATH", () => `record ${repo.snapshot().run_record_path}`).replace(
        "--packet ID",
        () => `--packet ${repo.json(0, "packet").packet_id}`,
      );
      const { code, stdout, stderr } = repo.exec(["sh", "-c", script]);
      // Exit 1 is a command at work on a change that has a finding.
      assert.ok(code === 0 || (code === 1 && page === "docs/review.md"), `${line}\nexit ${code}\n${stdout}${stderr}`);
    }
  });
}
