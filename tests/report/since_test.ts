import assert from "node:assert/strict";
import { parseSince } from "../../lib/report/since.ts";

Deno.test("a date means the same day however it is typed, or is refused with the cause", () => {
  const now = new Date(2026, 3, 14);
  for (
    const typed of [
      "2026-03-31",
      "2026/3/31",
      "20260331",
      "31.03.2026",
      "3/31/2026",
      "31 Mar 2026",
      " March 31st, 2026",
      "2026-03-31 00:00",
    ]
  ) {
    assert.deepEqual(parseSince(typed, now), new Date(2026, 2, 31), typed);
  }
  assert.equal(now - parseSince("2 weeks ago", now), 14 * 24 * 3600_000);
  assert.deepEqual(parseSince("Yesterday", now), new Date(2026, 3, 13));
  assert.throws(() => parseSince("01/02/2026"), /day or its month/);
  assert.throws(() => parseSince("2026-02-30"), /calendar/);
  assert.throws(() => parseSince("soon"), /not a date/);
});
