import assert from "node:assert/strict";
import { CHECKOUT } from "../support/sandbox.ts";

Deno.test("tracking's subfolders import in one direction: chain, follow, records, then lines", () => {
  const order = ["chain", "follow", "records", "lines"];
  for (const [index, folder] of order.entries()) {
    for (const { name } of Deno.readDirSync(`${CHECKOUT}/lib/track/${folder}`)) {
      const source = Deno.readTextFileSync(`${CHECKOUT}/lib/track/${folder}/${name}`);
      for (const above of order.slice(0, index)) assert.ok(!source.includes(`"../${above}/`), `${name}: ${above}`);
    }
  }
});
