import assert from "node:assert/strict";
import { runGoldenSession } from "../support/golden_session.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";

const FOLDER = `${CHECKOUT}/tests/fixtures/golden`;

/** What a release printed, and was wrong. */
const CORRECTED = [
  // It left a finding that the reviewer had passed over in silence, where it now asks once more.
  "0.1.0.json.review --fix.json.calls",
  // The whitespace check's message named no way out, and was shorter.
  "0.1.0.json.gate, failing.json.gates.1.stdout_bytes",
  "0.1.0.json.review --fix, of a gate's finding.json.gates.1.stdout_bytes",
];

/** The first release named the fault without the way out. */
function withoutAdvice(value) {
  return typeof value === "string" ? value.replace(/(?<=Trailing whitespace); .*/g, "") : value;
}

/** Where `now` breaks with `released`. A later release may add keys. */
function breaches(released, now, place) {
  if (CORRECTED.includes(place)) return [];
  const isNested = typeof released === "object" && released !== null && typeof now === "object" && now !== null;
  if (!isNested || (Array.isArray(released) && released.length !== now.length)) {
    return released === withoutAdvice(now)
      ? []
      : [`${place}: was ${JSON.stringify(released)}, is ${JSON.stringify(now)}`];
  }
  return Object.keys(released).flatMap((key) => breaches(released[key], now[key], `${place}.${key}`));
}

scenario("every released command keeps its exit code, its JSON keys and their values", (box) => {
  const now = runGoldenSession(box);
  for (const { name } of Deno.readDirSync(FOLDER)) {
    assert.deepEqual(breaches(JSON.parse(Deno.readTextFileSync(`${FOLDER}/${name}`)), now, name), []);
  }
});
