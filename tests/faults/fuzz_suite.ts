// Each parser that this project wrote gets damaged copies of real input. It may refuse one, but only in its own words.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseCharter } from "../../lib/accept/charter/parse_charter.ts";
import { parseHookEvent } from "../../lib/agent/hook_event.ts";
import { withHooks, withoutHooks } from "../../lib/agent/hook_settings.ts";
import { readTranscript } from "../../lib/agent/transcript.ts";
import { matchAny } from "../../lib/config/glob.ts";
import { JsoncDocument } from "../../lib/config/jsonc.ts";
import { compilePythonRegex } from "../../lib/config/python_regex.ts";
import { PARSER_TYPES } from "../../lib/config/schema.ts";
import { validateConfig } from "../../lib/config/validate.ts";
import { Failure } from "../../lib/failure.ts";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";
import { decodeNames, encodeNames } from "../../lib/git/names.ts";
import { Redactor } from "../../lib/store/redaction.ts";
import { patchLines } from "../../lib/report/rules/archive.ts";
import { parseSince } from "../../lib/report/since.ts";
import { InvalidReply } from "../../lib/agent/reply_format.ts";
import { parseReviewerReply } from "../../lib/review/packets/reply.ts";
import { agentCommand } from "../../lib/install/launcher.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";
import { SEED } from "./world.ts";

const OPTIONS = { seed: SEED, numRuns: 3000 };
const read = (path) => Deno.readTextFileSync(`${CHECKOUT}/${path}`);
const SHARDS = [
  ..."\"'{}[]():,\\/*#-|`<>=\n\r\t \0é😀",
  "null",
  "1e999",
  "-1",
  "__proto__",
  "<!--",
  "```",
  "//",
  "AC-1",
  "\ud800",
];

/** One of `samples`, with a few stretches replaced. */
function damaged(samples) {
  const cut = fc.tuple(fc.nat(), fc.nat(12), fc.array(fc.constantFrom(...SHARDS), { maxLength: 3 }));
  return fc.tuple(fc.constantFrom(...samples), fc.array(cut, { maxLength: 4 })).map(([sample, cuts]) =>
    cuts.reduce(
      (text, [at, length, shards]) =>
        text.slice(0, at % (text.length + 1)) + shards.join("") + text.slice(at % (text.length + 1) + length),
      sample,
    )
  );
}

function fuzz(name, samples, parse, isRefusal = (error) => error instanceof Failure) {
  scenario(`fuzz: ${name}`, async (box) => {
    let accepted = 0;
    await fc.assert(
      fc.property(damaged(samples), (text) => {
        try {
          parse(text, box);
          accepted++;
        } catch (error) {
          if (!isRefusal(error)) throw error;
        }
      }),
      OPTIONS,
    );
    assert.ok(accepted > OPTIONS.numRuns / 20, `only ${accepted} inputs got past the first check`);
  });
}

fuzz("charters", [
  /```markdown\n([^]*?)```/.exec(read("docs/acceptance.md"))[1],
  "Scope: src; `a b`\n**Acceptance criteria**\n1. [x] AC-2: a\n   b\n| AC-3 | c |\n",
], (text) => {
  const { criteria, scope } = parseCharter(text, {
    name: "charter.md",
    gates: ["tests"],
    isThere: (path) => path === "src",
  });
  assert.equal(new Set(criteria.map(({ id }) => id)).size, criteria.length);
  assert.ok(criteria.length > 0 && scope.include.every((path) => path && !/^\/|(^|\/)\.\.(\/|$)/.test(path)));
});

fuzz(
  "configs",
  ["generic", "python", "monorepo"].map((name) => read(`adapters/${name}/gates.jsonc`)),
  (text) => validateConfig(new JsoncDocument("config", text).value),
);

fuzz("an agent's settings, edited and edited back", [
  '{\n  // c\n  "a": [1, 2], /* d */\n  "hooks": {\n    "Stop": [{"hooks": [{"command": "x"}]}], // e\n  }\n}',
  '{"a":1}',
  "{ // c\r\n}",
], (text) => {
  const document = new JsoncDocument("settings", text);
  const edited = withHooks(document, { agent: "claude", command: agentCommand("/home", "claude") });
  // From here on, nothing may be refused.
  assert.doesNotThrow(() => {
    const restored = new JsoncDocument("restored", withoutHooks(new JsoncDocument("edited", edited))).value;
    const withoutEmpty = (value) => JSON.stringify(value).replace(/"\w+":\[\],?/g, "").replace(/,?"hooks":\{\},?/, "");
    assert.equal(withoutEmpty(restored), withoutEmpty(document.value));
  });
});

const CAPTURES = [...Deno.readDirSync(`${CHECKOUT}/tests/fixtures/linters`)].map(({ name }) => name).sort().map((
  name,
) => JSON.parse(read(`tests/fixtures/linters/${name}`)).stdout ?? "");
fuzz(
  "linters' reports, where a failing exit code is never a pass",
  CAPTURES.map((text) => text.slice(0, 6000)),
  (stdout) => {
    for (const type of PARSER_TYPES.filter((type) => type !== "exit-code")) {
      const { found, broken } = readReport({ stdout, stderr: "", exitCode: 1 }, {
        type,
        severity: "error",
        pattern: "(?P<file>[^:]+):(?P<line>\\d+)",
      });
      assert.ok(broken || found.length > 0);
    }
  },
);

fuzz(
  "globs",
  ["src/**/*.{ts,{a,b}x}", "./a?[b]/**"],
  (glob) => assert.equal(typeof matchAny([glob])("src/a/b.ts"), "boolean"),
);
fuzz(
  "Python's patterns",
  ["(?i)^(?P<file>[^:]+):(?P<line>\\d+)(?P=file)\\Z"],
  compilePythonRegex,
  (error) => error instanceof SyntaxError,
);
fuzz(
  "dates",
  ["2026-03-31 10:00", "31 March 2026", "7 days ago"],
  (text) => assert.ok(!Number.isNaN(parseSince(text).getTime())),
);
fuzz("patches", ["diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"], patchLines);
fuzz(
  "text to redact",
  ['password="hunter2345" --token abc123xyz https://u:p4ss@host Authorization: Bearer abc.def'],
  (text) => new Redactor().text(text),
);

const FINDING =
  '{"findings":[{"id":"F-1","state":"new","severity":"high","location":{"file":"a","line":1},"problem":"p","reason":"r"}]}';
fuzz(
  "a reviewer's replies",
  [FINDING],
  (text) => parseReviewerReply(JSON.parse(text)),
  (error) => error instanceof InvalidReply || error instanceof SyntaxError,
);

fuzz(
  "hook payloads",
  ['{"hook_event_name":"Stop","session_id":"s","prompt":"<hook_context>a</hook_context> b","background_tasks":[{"status":"running"}]}'],
  (text) => parseHookEvent("claude", text),
  ({ message }) => message.includes("not a hook payload"),
);

fuzz("transcripts", [
  '{"type":"user","origin":{"kind":"human"},"message":{"content":[{"text":"hi"}]}}\n{"type":"user","userFeedback":"no"}\n',
], (text, box) => {
  Deno.writeTextFileSync(`${box.folder}/transcript`, text);
  assert.ok(readTranscript(`${box.folder}/transcript`, 0).offset <= Deno.statSync(`${box.folder}/transcript`).size);
});

Deno.test("fuzz: a file name of any bytes comes back as it was", async () => {
  await fc.assert(
    fc.property(fc.uint8Array(), (bytes) => assert.deepEqual([...encodeNames(decodeNames(bytes))], [...bytes])),
    OPTIONS,
  );
});
