// The repository as each agent's plugin, installed by the commands of docs/plugin.md.

import assert from "node:assert/strict";
import { CHECKOUT } from "../support/sandbox.ts";
import { finish, forAgent } from "./harness.ts";

const SKILLS = [...Deno.readDirSync(`${CHECKOUT}/skills`)].map(({ name }) => name);
const PAGE = Deno.readTextFileSync(`${CHECKOUT}/docs/plugin.md`);

/** Codex and Copilot have no validator. */
const AGENTS = {
  claude: { validate: "claude plugin validate --strict .", session: "claude -p" },
  codex: { session: "codex exec -" },
  copilot: { session: "copilot" },
  gemini: { validate: "gemini extensions validate .", session: "gemini" },
};

async function outputOf(folder, command) {
  const { code, stdout, stderr } = await finish(folder, ["sh", "-c", command]);
  assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
  return stdout + stderr;
}

for (const [agent, { validate, session }] of Object.entries(AGENTS)) {
  forAgent(agent, "the plugin installs as the docs say, and its skills reach the model", async ({ box, api }) => {
    box.at(".").sh(
      `mkdir clone; git -C '${CHECKOUT}' -c safe.directory='*' ls-files -zco --exclude-standard | (cd '${CHECKOUT}'; tar --null --ignore-failed-read -cT -) | tar -xC clone`,
    );
    if (agent === "codex") box.at("home").sh("sed -i 's/plugins = false/plugins = true/' .codex/config.toml");
    const clone = box.at("clone");
    if (validate) await outputOf(clone, validate);
    for (const [, command, shown] of PAGE.matchAll(new RegExp(`^\\$ (${agent} .*)\n((?:(?!\\$|\`\`\`).*\n)*)`, "gm"))) {
      const output = await outputOf(clone, command);
      assert.ok(output.includes(shown), `${command}\n${output}`);
    }

    api.script = () => ({ say: "Done" });
    await outputOf(box.repo(), `echo Hello | ${session}`);
    const sent = api.requests.map(({ everything }) => everything).join("\n");
    assert.ok(SKILLS.includes("rereview-loop"));
    assert.deepEqual(SKILLS.filter((skill) => !sent.includes(skill)), []);
  });
}
