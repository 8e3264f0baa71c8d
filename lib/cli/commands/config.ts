import { agentName } from "../../agent/call.ts";
import {
  type AgentChoice,
  parseSetting,
  SETTING_KEYS,
  type SettingKey,
  SETTINGS,
  storeSetting,
} from "../../config/settings.ts";
import { Failure } from "../../failure.ts";
import { chooseFrom } from "../../wording.ts";
import { userSettings } from "../agents.ts";
import { command } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../shared_flags.ts";
import type { Line } from "../terminal.ts";

/** What each action takes after its name. */
const ACTIONS: Readonly<Record<string, string[]>> = { list: [], get: ["KEY"], set: ["KEY", "VALUE"], unset: ["KEY"] };

export default command({
  brief: "Show your own settings with their sources, or change one",
  description: "rereview config set agent claude\nrereview config get agent\nrereview config unset agent\n\n" +
    "A variable REREVIEW_<KEY> wins over $REREVIEW_HOME/config.json.",
  positional: {
    placeholder: "ACTION KEY VALUE",
    brief: "set, get or unset",
    maximum: 3,
    choices: Object.keys(ACTIONS),
    after: { get: SETTING_KEYS, set: SETTING_KEYS, unset: SETTING_KEYS },
  },
  flags: JSON_FLAG,
  async run(session, flags, [action = "list", ...words]) {
    if (!Object.hasOwn(ACTIONS, action)) {
      throw new Failure("usage", `Unknown action "${action}"`, chooseFrom(action, Object.keys(ACTIONS)));
    }
    if (words.length !== ACTIONS[action]!.length) {
      const form = ["rereview config", action, ...ACTIONS[action]!].join(" ");
      throw new Failure("usage", `config ${action} takes ${ACTIONS[action]!.join(" and ") || "nothing more"}`, form);
    }
    const key = words[0] === undefined ? undefined : keyNamed(words[0]);
    if (key && action !== "get") await store(session, key, words[1]);

    const { values, sources } = userSettings(session);
    const keys = key ? [key] : SETTING_KEYS;
    const shown = (name: SettingKey) => {
      const value = values[name];
      return typeof value === "object" ? agentName(value as AgentChoice) : value === "" ? '""' : String(value ?? "-");
    };
    const overridden = key && action !== "get" && sources[key].startsWith("REREVIEW_");
    const json = {
      settings: Object.fromEntries(keys.map((name) => [name, { value: values[name] ?? null, source: sources[name] }])),
      warnings: overridden ? [`The variable ${sources[key]} is set, and wins over the file`] : [],
      next: values.agent ? "rereview review" : "rereview config set agent claude",
    };
    if (action === "get" && !flags.json) session.out.lines([values[key!] === undefined ? "" : shown(key!)]);
    else {
      const row = (name: SettingKey): Line => [`${name.padEnd(18)}${shown(name).padEnd(9)} `, [
        "dim",
        `(${sources[name]})  ${SETTINGS[name].about}`,
      ]];
      session.print(flags, { json, text: () => keys.map(row) });
    }
    return EXIT.done;
  },
});

function keyNamed(typed: string): SettingKey {
  const key = SETTING_KEYS.find((key) => key === typed.toLowerCase().replaceAll("-", "_"));
  if (!key) throw new Failure("usage", `Unknown setting "${typed}"`, chooseFrom(typed, SETTING_KEYS));
  return key;
}

async function store(session: Session, key: SettingKey, typed: string | undefined): Promise<void> {
  const home = session.requireHome();
  const clears = typed === undefined || (typed === "" && key !== "model");
  await storeSetting(home, key, clears ? undefined : parseSetting(key, typed, { from: "config set", cwd: Deno.cwd() }));
}
