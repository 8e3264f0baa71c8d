// Usage: deno task test:page. It needs `chromium` on the PATH. With SCREENSHOTS=FOLDER it also saves pictures there.

import { join } from "node:path";
import { CHECKOUT, runSuite } from "../support/suite.ts";

Deno.exit(
  await runSuite({
    name: "page",
    folder: join(CHECKOUT, "tests/page"),
    flags: ["--allow-net=127.0.0.1"],
    system: "uid,gid,homedir,osRelease,cpus,hostname,userInfo",
  }),
);
