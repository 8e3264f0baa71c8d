// Writes tests/fixtures/golden/VERSION.json from the bundle in dist/.

import manifest from "../../deno.json" with { type: "json" };
import { runGoldenSession } from "./golden_session.ts";
import { CHECKOUT, Sandbox } from "./sandbox.ts";

using box = new Sandbox();
Deno.writeTextFileSync(
  `${CHECKOUT}/tests/fixtures/golden/${manifest.version}.json`,
  `${JSON.stringify(runGoldenSession(box), null, 1)}\n`,
);
