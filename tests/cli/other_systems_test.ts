// The rules for Windows, applied here to files that are laid out as they are there.

import assert from "node:assert/strict";
import { withWindowsSeparators } from "../../lib/gate/command_line.ts";
import { agentCommand } from "../../lib/install/launcher.ts";
import { findCommand, findProgram } from "../../lib/process/find_program.ts";
import { userHome } from "../../lib/process/user_home.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { scenario } from "../support/sandbox.ts";

scenario("Windows starts a script with git's sh, which is not on the PATH, and prefers a .cmd beside it", (box) => {
  const root = box.at(".").write({
    "Git/cmd/git.exe": "",
    "my check": '#!/bin/sh\nprintf "[%s]" "$@"\n',
    "notes": "Not a script\n",
    "tools/eslint": "#!/bin/sh\n",
    "tools/eslint.cmd": "",
  });
  root.sh("chmod +x 'my check'; mkdir Git/bin; ln -s /bin/sh Git/bin/sh.exe");
  const place = { cwd: root.root, env: { Path: `${root.path("tools")};${root.path("Git/cmd")}` }, onWindows: true };
  const command = findCommand(["./my check", "a b", "$HOME"], place);
  assert.equal(command[0], root.path("Git/bin/sh.exe"));
  assert.equal(root.must(command), "[a b][$HOME]");
  assert.deepEqual(findCommand(["eslint", "."], place), [root.path("tools/eslint.cmd"), "."]);
  assert.equal(findProgram("./notes", place), undefined);
  assert.equal(findCommand(["./my check"], { ...place, env: {} }), undefined);
});

scenario("Windows finds a Python environment's program under the name that other systems give it", (box) => {
  const root = box.at(".").write({ ".venv/pyvenv.cfg": "", ".venv/Scripts/ruff.exe": "", "x/Scripts/ruff.exe": "" });
  const place = { cwd: root.root, env: {}, onWindows: true };
  assert.equal(findProgram(".venv/bin/ruff", place), root.path(".venv/Scripts/ruff.exe"));
  assert.equal(findProgram("x/bin/ruff", place), undefined);
});

inProcessScenario("a gate that was written on Windows runs in this system's Python environment", async (box) => {
  const repo = box.repo({ ".gitignore": ".venv/\n" }).gates({ id: "lint", argv: [".venv/Scripts/lint"] });
  repo.write({ ".venv/pyvenv.cfg": "", ".venv/bin/lint": "#!/bin/sh\nhelper\n", ".venv/bin/helper": "#!/bin/sh\n" });
  repo.write({ "a.py": "one\n" }).sh("chmod +x .venv/bin/*");
  const { gates } = await repo.json(0, "gate");
  assert.deepEqual(gates.map(({ id, outcome }) => [id, outcome]), [["lint", "passed"]]);
});

Deno.test("on Windows, colons beside a variable in a list of folders become semicolons", () => {
  assert.equal(withWindowsSeparators("PYTHONPATH", ".:${PYTHONPATH:-}"), ".;${PYTHONPATH:-}");
  assert.equal(withWindowsSeparators("PATH", "${PATH}:C:/tools"), "${PATH};C:/tools");
  assert.equal(withWindowsSeparators("ADDRESS", "${HOST}:${PORT}"), "${HOST}:${PORT}");
});

Deno.test("USERPROFILE is the home on Windows, and HOME elsewhere", () => {
  const env = { HOME: "H:/", USERPROFILE: "C:/Users/me" };
  assert.deepEqual([userHome(env, true), userHome(env, false)], ["C:/Users/me", "H:/"]);
  assert.equal(userHome({ HOME: "H:/" }, true), "H:/");
});

Deno.test("a hook's command on Windows keeps its exact text, with quotes only where the path needs them", () => {
  const command = (path) => `git -c alias.rereview-codex=!true -c ${path} rereview-codex`;
  assert.equal(agentCommand("C:/h", "codex", true), command("include.path=C:/h/hook.gitconfig"));
  assert.equal(agentCommand("C:/a b", "codex", true), command('"include.path=C:/a b/hook.gitconfig"'));
});
