// Where a CLI's limits, logins and habits differ from what a call needs.

import assert from "node:assert/strict";
import { finish, forAgent, forEachAgent, rereview, setUpAgent } from "./harness.ts";

const NO_FINDINGS = { reply: { findings: [] } };
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index} ${"x".repeat(90)}\n`).join("");
const withPacketBytes = (packet_bytes) => ({ "rereview.jsonc": { version: 1, gates: [], review: { packet_bytes } } });

const TOO_LONG = {
  claude: { status: 400, error: { message: "prompt is too long: 250000 tokens > 200000 maximum" } },
  codex: { failure: { code: "context_length_exceeded", message: "Your input exceeds the context window." } },
  gemini: {
    status: 400,
    error: { message: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)." },
  },
};

forEachAgent("a prompt that is too long gets a hint, and following it helps", async ({ box, api, agent }) => {
  const repo = box.repo(withPacketBytes(200_000)).write({ "a.txt": lines(300), "b.txt": lines(300) });
  api.script = ({ text }) => text.split(" +line ").length > 400 ? TOO_LONG[agent] : NO_FINDINGS;
  const { next } = await rereview(repo, 4, "review", "--agent", agent);
  assert.match(next, /"packet_bytes": \d+/);
  repo.write(withPacketBytes(Number(/"packet_bytes": (\d+)/.exec(next)[1])));
  await rereview(repo, 0, "review", "--agent", agent);
});

forAgent("codex", "packets fit, whatever packet_bytes allows", async ({ box, api }) => {
  const repo = box.repo(withPacketBytes(4_000_000));
  for (const name of "abcdefghijkl") repo.write({ [`${name}.txt`]: lines(1000) });
  api.script = () => NO_FINDINGS;
  const { calls: planned } = await rereview(repo, 0, "review", "--agent", "codex", "--dry-run");
  assert.equal((await rereview(repo, 0, "review", "--agent", "codex")).status, "clean");
  assert.equal(api.requests.map(({ text }) => text).join("").split(" +line ").length - 1, 12_000);
  assert.equal(planned.length, api.requests.length);
});

forEachAgent("no reply counts once the context is full", async ({ box, api, agent }) => {
  const repo = box.repo().write({ "a.txt": lines(1500) });
  const read = { read: "README.md" };
  const steps = [read, { ...read, inputTokens: { claude: 990_000, codex: 300_000, gemini: 1_048_570 }[agent] }];
  // A CLI asks for its summary in the same way as for anything else.
  const summarize = ({ text }) => /summary/i.test(text.slice(-3000)) && api.requests.length === 3;
  api.script = (request) => steps.shift() ?? (summarize(request) ? { say: "A summary" } : NO_FINDINGS);
  assert.match((await rereview(repo, 4, "review", "--agent", agent)).next, /packet_bytes/);

  api.script = ({ turn }) => turn === 0 ? read : NO_FINDINGS;
  await rereview(repo, 0, "review", "--agent", agent);
});

forAgent("codex", "is not asked for the model of another role's agent", async ({ box, api }) => {
  setUpAgent(box, api, "claude");
  const repo = box.repo().write({ "a.js": "a\n" });
  repo.sh("rereview config set agent claude; rereview config set model claude-made-up");
  api.script = () => NO_FINDINGS;
  await rereview(repo, 0, "review");
  repo.sh("rereview config set reviewer_agent codex");
  await rereview(repo, 0, "review");
  assert.deepEqual(api.requests.map(({ model }) => model), ["claude-made-up", "gpt-5.5"]);
  repo.sh("rereview config set codex_model gpt-made-up");
  await rereview(repo, 0, "review");
  assert.equal(api.requests.at(-1).model, "gpt-made-up");
});

forAgent("codex", "an expired login says to log in", async ({ box, api }) => {
  const claims = { exp: 1, "https://api.openai.com/auth": { chatgpt_account_id: "made-up" } };
  const token = `e30.${btoa(JSON.stringify(claims)).replaceAll("=", "")}.made-up`;
  const home = box.at("home");
  const config = home.read(".codex/config.toml").replace('env_key = "SCRIPTED_API_KEY"', "requires_openai_auth = true");
  home.write({
    ".codex/config.toml": `${config}chatgpt_base_url = "${api.url}"\n`,
    ".codex/auth.json": {
      tokens: { id_token: token, access_token: token, refresh_token: "made-up", account_id: "made-up" },
      last_refresh: "2020-01-01T00:00:00Z",
    },
  });
  box.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${api.url}/oauth/token`;
  box.env.REREVIEW_AGENT_TIMEOUT = "60";
  api.script = () => ({ status: 401 });
  const { reason, next } = await rereview(box.repo().write({ "a.js": "a\n" }), 4, "review", "--agent", "codex");
  assert.match(reason, /could not be refreshed/);
  assert.match(next, /codex login/);
});

forAgent("codex", "no schema has a default, which Azure refuses", async ({ box, api }) => {
  const repo = box.repo().write({ "a.txt": "a\n", "../charter.md": "Acceptance criteria:\n- It exists\n" });
  repo.expect(0, "accept", "init", "--charter", "../charter.md", "--profile", "generic");
  const judged = { criteria: [{ id: "AC-1", result: "met", evidence: "a.txt" }], resolved: [], findings: [] };
  api.script = ({ text }) => text.includes("You are the evaluator") ? { reply: judged } : NO_FINDINGS;
  await rereview(repo, 0, "accept", "review", "--agent", "codex");
  const schemas = JSON.stringify(api.requests.map(({ body }) => body.text.format.schema));
  assert.match(schemas, /"criteria"/);
  assert.doesNotMatch(schemas, /"default"/);
});

forAgent("gemini", "a call leaves no copy of the packet, and the user's own chats stay", async ({ box, api }) => {
  const repo = box.repo();
  api.script = () => ({ say: "Hello" });
  await finish(repo, ["sh", "-c", "echo OWN-CHAT | gemini -o json"]);
  const holding = (text) => box.at(".").exec(["grep", "-rl", text, `${box.home}/.gemini`, box.env.TMPDIR]).stdout;
  repo.write({ "a.txt": "PACKET-TEXT\n" });
  api.script = () => ({ status: 400 });
  await rereview(repo, 4, "review", "--agent", "gemini");
  api.script = () => NO_FINDINGS;
  await rereview(repo, 0, "review", "--agent", "gemini");
  assert.equal(holding("PACKET-TEXT"), "");
  assert.match(holding("OWN-CHAT"), /chats/);
});

forAgent("claude", "with a subscription and a key, the user's choice decides who is billed", async ({ box, api }) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  const key = box.env.ANTHROPIC_API_KEY;
  const claudeAiOauth = { accessToken: "made-up-token", expiresAt: Date.now() + 3_600_000, scopes: ["user:inference"] };
  api.script = () => NO_FINDINGS;
  const reviewAfter = async (customApiKeyResponses) => {
    box.at("home/.claude").write({
      ".credentials.json": { claudeAiOauth },
      ".claude.json": { oauthAccount: { accountUuid: "made-up" }, customApiKeyResponses },
    });
    const { code, stderr } = await finish(repo, ["rereview", "review", "--agent", "claude", "--no-cache"]);
    assert.equal(code, 0, stderr);
    const { headers } = api.requests.pop();
    return [headers["x-api-key"] ?? headers.authorization, stderr.includes("bills ANTHROPIC_API_KEY")];
  };
  assert.deepEqual(await reviewAfter({ rejected: [key.slice(-20)] }), ["Bearer made-up-token", false]);
  assert.deepEqual(await reviewAfter({ approved: [key.slice(-20)] }), [key, false]);
  assert.deepEqual(await reviewAfter({}), [key, true]);
});

forAgent("claude", "a review that Claude Code starts says why its token does not reach it", async ({ box, api }) => {
  const repo = box.repo().write({ "a.js": "a\n" });
  delete box.env.ANTHROPIC_API_KEY;
  box.env.CLAUDE_CODE_OAUTH_TOKEN = "made-up-token";
  api.script = ({ turn }) => turn === 0 ? { shell: "rereview review --agent claude" } : { say: "Done" };
  await finish(repo, ["sh", "-c", "echo Review it | claude -p --permission-mode acceptEdits --allowedTools Bash"]);
  assert.match(api.requests.at(-1).text, /Not logged in[^]*claude auth login.*CLAUDE_CODE_OAUTH_TOKEN/);
});
