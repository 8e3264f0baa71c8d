import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CUT, LineBuffer } from "../../lib/agent/past/line_buffer.ts";
import { LIMITS } from "../../lib/limits.ts";

function through(buffer, value, chunkBytes) {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  for (let at = 0; at < bytes.length; at += chunkBytes) buffer.add(bytes.subarray(at, at + chunkBytes));
  return buffer.take();
}

Deno.test("a long string is left out of its line, and all around it stays, however the chunks fall", () => {
  const buffer = new LineBuffer();
  const tricky = fc.string({ unit: fc.constantFrom('"', "\\", "é", "a", "\n"), minLength: 1 });
  fc.assert(
    fc.property(tricky, fc.jsonValue(), fc.integer({ min: 1000, max: 70_000 }), (text, other, chunkBytes) => {
      const long = text.repeat(LIMITS.importedStringBytes / text.length + 2);
      const line = through(buffer, [text, long, other, long, text], chunkBytes);
      assert.equal(line, JSON.stringify([text, CUT, other, CUT, text]));
    }),
    { numRuns: 15 },
  );
});

Deno.test("a line of too many short strings is given up, and the next is whole", () => {
  const buffer = new LineBuffer();
  assert.equal(through(buffer, Array(LIMITS.importedLineBytes / 1024).fill("x".repeat(1024)), 65_536), undefined);
  assert.equal(through(buffer, { a: 1 }, 3), '{"a":1}');
});
