// `rereview config`: lists, reads and changes the user's own settings.

import { DEFAULT_AGENT } from "../../agent/built_in.ts";
import { agentName } from "../../agent/call.ts";
import {
  clearsSetting,
  parseSetting,
  SETTING_KEYS,
  type SettingKey,
  SETTINGS,
  type Settings,
  storeSetting,
} from "../../config/settings.ts";
import { Failure } from "../../failure.ts";
import { chooseFrom } from "../../wording.ts";
import { userSettings } from "../agents.ts";
import { command } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";
import type { Line } from "../terminal.ts";

/** What each action takes after its name. */
const ACTIONS: ReadonlyMap<string, readonly string[]> = new Map([
  ["list", []],
  ["get", ["KEY"]],
  ["set", ["KEY", "VALUE"]],
  ["unset", ["KEY"]],
]);

export default command({
  brief: "Show your own settings with their sources, or change one",
  description:
    `rereview config set agent ${DEFAULT_AGENT}\nrereview config get agent\nrereview config unset agent\n\n` +
    "A variable REREVIEW_<KEY> wins over $REREVIEW_HOME/config.json.",
  positional: {
    placeholder: "ACTION KEY VALUE",
    brief: "set, get or unset",
    maximum: 3,
    choices: [...ACTIONS.keys()],
    after: { get: SETTING_KEYS, set: SETTING_KEYS, unset: SETTING_KEYS },
  },
  flags: JSON_FLAG,
  async run(session, flags, [action = "list", ...words]) {
    checkUsage(action, words);
    const [typedKey, typedValue] = words;
    const key = typedKey === undefined ? undefined : keyNamed(typedKey);
    const changedKey = action === "get" ? undefined : key;
    if (changedKey) await store(session, changedKey, typedValue);

    const settings = userSettings(session);
    const { values, sources } = settings;
    if (key && action === "get" && !flags.json) {
      session.out.lines([values[key] === undefined ? "" : describeValue(values[key])]);
      return EXIT.done;
    }
    const keys = key ? [key] : SETTING_KEYS;
    const warnings: string[] = [];
    if (changedKey && sources[changedKey].startsWith("REREVIEW_")) {
      warnings.push(`The variable ${sources[changedKey]} is set, and wins over the file`);
    }
    const json = {
      settings: Object.fromEntries(keys.map((name) => [name, { value: values[name] ?? null, source: sources[name] }])),
      warnings,
      next: values.agent ? "rereview review" : `rereview config set agent ${DEFAULT_AGENT}`,
    };
    session.print(flags, { json, text: () => keys.map((name) => settingLine(name, settings)) });
    return EXIT.done;
  },
});

function checkUsage(action: string, words: readonly string[]): void {
  const expected = ACTIONS.get(action);
  if (!expected) throw new Failure("usage", `Unknown action "${action}"`, chooseFrom(action, [...ACTIONS.keys()]));
  if (words.length === expected.length) return;
  const form = ["rereview config", action, ...expected].join(" ");
  throw new Failure("usage", `config ${action} takes ${expected.join(" and ") || "nothing more"}`, form);
}

function describeValue(value: Settings["values"][SettingKey]): string {
  if (value === undefined) return "-";
  if (value === "") return '""';
  return typeof value === "object" ? agentName(value) : String(value);
}

function settingLine(key: SettingKey, { values, sources }: Settings): Line {
  const setting = `${key.padEnd(18)}${describeValue(values[key]).padEnd(9)} `;
  return [setting, ["dim", `(${sources[key]})  ${SETTINGS[key].about}`]];
}

function keyNamed(typed: string): SettingKey {
  const key = SETTING_KEYS.find((key) => key === typed.toLowerCase().replaceAll("-", "_"));
  if (!key) throw new Failure("usage", `Unknown setting "${typed}"`, chooseFrom(typed, SETTING_KEYS));
  return key;
}

async function store(session: Session, key: SettingKey, typed: string | undefined): Promise<void> {
  const home = session.requireHome();
  const clears = typed === undefined || clearsSetting(key, typed);
  await storeSetting(home, key, clears ? undefined : parseSetting(key, typed, { from: "config set", cwd: Deno.cwd() }));
}
