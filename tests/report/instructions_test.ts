import assert from "node:assert/strict";
import { withoutRuleLine, withRuleLine } from "../../lib/report/rules/instruction_files.ts";

const rule = (id, more) => ({ id, kind: "instruction", text: `Rule ${id}`, ...more });
const line = (id) => `- Rule ${id} <!-- rereview ${id} -->\n`;
const HEADING = "## Rules from rereview\n\n";

Deno.test("rules go under one heading of their own, and retiring them restores the file", () => {
  for (const text of ["", "# Notes\n", "# Notes\r\n\r\n## Never\r\n\r\n- Use tabs\r\n"]) {
    const both = withRuleLine(withRuleLine(text, rule("a")), rule("b"));
    const section = `${text ? "\n" : ""}${HEADING}${line("a")}${line("b")}`;
    assert.equal(both, text + (text.includes("\r") ? section.replaceAll("\n", "\r\n") : section));
    assert.equal(withoutRuleLine(withoutRuleLine(both, "a"), "b"), text);
    assert.equal(withoutRuleLine(withoutRuleLine(both, "b"), "a"), text);
  }
  assert.equal(withRuleLine("No line end", rule("a")), `No line end\n\n${HEADING}${line("a")}`);
});

Deno.test("a section that the user has moved or written in is kept", () => {
  const moved = `# Notes\n\n### rules from Rereview\n\n${line("a")}\n## Never\n\n- Use tabs\n`;
  assert.equal(withRuleLine(moved, rule("b")), moved.replace(line("a"), line("a") + line("b")));
  assert.equal(withoutRuleLine(moved, "a"), "# Notes\n\n## Never\n\n- Use tabs\n");
  assert.equal(withoutRuleLine(`${HEADING}Mine\n\n${line("a")}`, "a"), `${HEADING}Mine\n`);
});

Deno.test("a line from before there was a heading can be retired, and a rule names its paths", () => {
  assert.equal(withoutRuleLine(`# Notes\n\n${line("a")}`, "a"), "# Notes\n");
  assert.match(withRuleLine("", rule("a", { paths: ["src/**"] })), /- Rule a \(in `src\/\*\*`\) <!--/);
});
