// A file name may hold any bytes.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decodeNames, encodeNames } from "../../lib/git/names.ts";

Deno.test("any bytes survive decoding, JSON and encoding", async () => {
  const pieces = fc.array(
    fc.oneof(
      fc.uint8Array({ maxLength: 4 }),
      fc.constantFrom("é", "💩", "\ufeff").map((text) => new TextEncoder().encode(text)),
    ),
  );
  await fc.assert(
    fc.property(pieces, (parts) => {
      const bytes = Uint8Array.from(parts.flatMap((part) => [...part]));
      assert.deepEqual(encodeNames(JSON.parse(JSON.stringify(decodeNames(bytes)))), bytes);
    }),
    { seed: 1, numRuns: 500 },
  );
});
