import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { serveModel } from "./model_api.ts";

const MADE_UP_KEY = "made-up-key-for-a-scripted-api";

/** Points each CLI at the scripted API, through a scratch home. Returns the variables that it needs. */
const SET_UP = {
  claude: (box, url) => ({
    CLAUDE_CONFIG_DIR: join(box.home, ".claude"),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  }),
  codex(box, url) {
    box.at("home").write({
      ".codex/config.toml": [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        "check_for_update_on_startup = false",
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_API_KEY", wire_api = "responses" }`,
        "analytics.enabled = false",
        "features = { plugins = false, apps = false }",
        `projects."${join(box.folder, "repo")}".trust_level = "trusted"`,
        "",
      ].join("\n"),
    });
    return { CODEX_HOME: join(box.home, ".codex"), SCRIPTED_API_KEY: MADE_UP_KEY };
  },
  gemini(box, url) {
    box.at("home").write({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
        model: { name: "gemini-2.5-flash" },
      },
    });
    return { GEMINI_API_KEY: MADE_UP_KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  },
  copilot: (_box, url) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_PROVIDER_BASE_URL: `${url}/copilot`,
    COPILOT_PROVIDER_API_KEY: MADE_UP_KEY,
    COPILOT_MODEL: "scripted",
    // Its first start unpacks 200 MB there.
    COPILOT_CACHE_HOME: Deno.env.get("COPILOT_CACHE_HOME"),
  }),
  opencode(box, url) {
    const options = { baseURL: `${url}/opencode`, apiKey: MADE_UP_KEY };
    const provider = { npm: "@ai-sdk/openai-compatible", options, models: { scripted: {}, "gpt-5.5": {} } };
    box.at("home").write({
      ".config/opencode/opencode.json": {
        enabled_providers: ["api"],
        model: "api/scripted",
        provider: { api: provider },
      },
    });
    const switchedOff = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
    return {
      ...Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      npm_config_offline: "true",
    };
  },
};

/** Copilot and OpenCode take seconds to start, so few_starts_suite.ts tries them in fewer and longer tests. */
const QUICK_AGENTS = ["claude", "codex", "gemini"];

/**
 * Registers a test for each of those. The body sets `api.script`. The API runs in this process, so anything that reaches
 * it must be started with `finish` or `rereview` below, which do not block.
 */
export function forEachAgent(name, body) {
  for (const agent of QUICK_AGENTS) forAgent(agent, name, body);
}

export function forAgent(agent, name, body) {
  Deno.test(`${agent}: ${name}`, async () => {
    using box = new Sandbox();
    await using api = serveModel(() => ({ status: 400 }));
    Deno.mkdirSync(join(box.folder, "tmp"));
    box.env.TMPDIR = join(box.folder, "tmp");
    setUpAgent(box, api, agent);
    await body({ box, api, agent });
  });
}

export function setUpAgent(box, api, agent) {
  Object.assign(box.env, SET_UP[agent](box, api.url));
}

export async function finish(folder, argv) {
  const { code, stdout, stderr } = await folder.command(argv).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** Runs rereview with --json, checks its exit code, and returns what it printed. */
export async function rereview(folder, code, ...args) {
  const result = await finish(folder, [...folder.box.argv(), ...args, "--json"]);
  assert.equal(result.code, code, result.stdout + result.stderr);
  return JSON.parse(result.stdout);
}
