// What rereview writes for Windows, run in PowerShell on this system.

import assert from "node:assert/strict";
import { agentCommand, writeLauncher } from "../../lib/install/launcher.ts";
import { posixWord, windowsWord } from "../../lib/wording.ts";
import { scenario } from "../support/sandbox.ts";
import { AgentSession, counts, feedbackOf, trackedRepo } from "../support/tracking.ts";
import { condaPackages } from "../tools/install.ts";

/** The arguments with which Codex and Gemini CLI start it. It neither looks for updates nor reports its use. */
const powerShell = (command) => [
  ...["env", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"],
  ...[`${condaPackages("powershell=7.6.6")}/pwsh`, "-NoProfile", "-Command", command],
];

/** Replaces Codex's hooks with those of Windows. `shell` gives the arguments that run a command. */
function useWindowsHooks(box, shell) {
  const home = box.env.REREVIEW_HOME;
  writeLauncher(home, box.argv(), true);
  const command = shell(agentCommand(home, "codex", true)).map(posixWord).join(" ");
  const hooks = [{ hooks: [{ command }] }];
  box.at("home").write({ ".codex/hooks.json": { hooks: { UserPromptSubmit: hooks, Stop: hooks } } });
}

for (const [name, shell] of Object.entries({ PowerShell: powerShell, bash: (command) => ["bash", "-c", command] })) {
  scenario(`the hook for Windows tracks a correction and holds a stop, through ${name}`, (box) => {
    box.env.REREVIEW_HOME = `${box.home}/Zoë O'Neil & co`;
    const main = trackedRepo(box, { "src/a.txt": "start\n" }, "codex");
    main.git("worktree", "add", "-q", "../linked");
    const repo = box.at("linked");
    repo.expect(0, "enable", "--guard");
    useWindowsHooks(box, shell);

    const session = new AgentSession(repo.sub("src"), "s", "codex").prompt("Write it");
    session.work({ "é.txt": "one \n" });
    const held = JSON.parse(session.send("Stop"));
    assert.equal(held.decision, "block");
    assert.match(held.reason, /src\/é\.txt/);
    session.work({ "é.txt": "one\n" });
    session.stop({ stop_hook_active: true }).turn("Non, écris 二", { "é.txt": "二\n" });
    repo.commit();

    const [record] = repo.json(0, "report", "--all", "--no-ai").records;
    assert.equal(counts(record).review, "+1 -1");
    assert.equal(feedbackOf(repo, record).at(-1), "Non, écris 二");
  });
}

scenario("the hook for Windows starts rereview only in or above a tracked repository, and never fails", (box) => {
  const home = box.env.REREVIEW_HOME = `${box.home}/state`;
  trackedRepo(box, undefined, "codex");
  writeLauncher(home, box.argv(), true);
  const isReachedFrom = (folder) => {
    const marker = `${box.folder}/${crypto.randomUUID()}`;
    const run = folder.with({ env: { REREVIEW_PROBE: marker } }).exec(powerShell(agentCommand(home, "codex", true)));
    assert.deepEqual([run.code, run.stdout, run.stderr], [0, "", ""]);
    return folder.exec(["test", "-e", marker]).code === 0;
  };
  assert.equal(isReachedFrom(box.at(".")), true);
  assert.equal(isReachedFrom(box.repo(undefined, "untracked")), false);
  box.at("repo").expect(0, "uninstall");
  assert.equal(box.at(".").exec(["test", "-e", `${home}/hook.gitconfig`]).code, 1);
  assert.equal(isReachedFrom(box.at("repo")), false);
});

scenario("a word that is quoted for Windows reaches the program unchanged from PowerShell", (box) => {
  const words = [
    ...["src/a.ts", "C:\\My files\\a", "C:\\dir\\", "it's", "a,b", "@a", "-a.b", "-a:b", "a;b|c&d", "#a", "(a)", "{a}"],
    ...["$HOME", "$(exit 3)", "`n", 'say "no"', "it’s $5", "“a”", "50%", "1kb", "0x10", "1e3", "1.10", "--flag=a.b"],
  ];
  box.tool("show", `printf '%s\\n' "$@"`);
  assert.deepEqual(box.at(".").must(powerShell(`show ${words.map(windowsWord).join(" ")}`)).split("\n"), words);
});
