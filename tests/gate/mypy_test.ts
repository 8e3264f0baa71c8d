// mypy's `pretty` setting wraps messages, and only the whole message tells two errors on one line apart.

import assert from "node:assert/strict";
import { readReport } from "../../lib/gate/parsers/parse_output.ts";

const PRETTY = `long/n.py:4: error:
Too many arguments for "take"  [call-arg]
    take(b"a", 1)
    ^~~~~~~~~~~~~
m.py:3: error: Argument 1 to "take" has incompatible type "str"; expected "int"
 [arg-type]
    take("a")
         ^~~
m.py:5: error: Cannot find implementation or library stub for module named
"nope"  [import-not-found]
    import nope  # a.py:1: error: quoted
    ^
m.py:5: note: See the docs
m.py: error: An error with
no code
Found 4 errors in 2 files (checked 2 source files)
`;

Deno.test("mypy's wrapped messages are read whole", () => {
  const { found } = readReport({ stdout: PRETTY, stderr: "", exitCode: 1 }, { type: "mypy", severity: "error" });
  assert.deepEqual(found.map(({ file, rule, message }) => [file, rule, message]), [
    ["long/n.py", "call-arg", 'Too many arguments for "take"'],
    ["m.py", "arg-type", 'Argument 1 to "take" has incompatible type "str"; expected "int"'],
    ["m.py", "import-not-found", 'Cannot find implementation or library stub for module named "nope"'],
    ["m.py", undefined, "See the docs"],
    ["m.py", undefined, "An error with no code"],
  ]);
});
