// The user's own settings. They live in the home folder and the environment, so no repository can choose an agent.

import { resolve } from "pathe";
import * as v from "valibot";
import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import type { Environment } from "../process/find_program.ts";
import { editUsersFile, PRIVATE_FOLDER, readText } from "../store/files.ts";
import { chooseFrom } from "../wording.ts";
import { AGENT_NAMES, type AgentName, isAgentName } from "./agent_names.ts";
import { JsoncDocument } from "./jsonc.ts";

export const ROLES = ["reviewer", "producer", "owner", "evaluator", "analyst", "summarizer"] as const;
export type Role = typeof ROLES[number];

export { AGENT_NAMES, type AgentName };
/** A built-in agent, or the user's own command. With `checkout`, that runs in a frozen checkout as the built-in ones do. */
export type AgentChoice = AgentName | { argv: string[]; checkout?: boolean };
type AgentKey = "agent" | `${Role}_agent`;
/** Empty for the CLI's own default. */
type ModelKey = "model" | `${AgentName}_model`;

const Argv = v.pipe(v.array(v.string()), v.nonEmpty());
const AgentValue = v.union([
  v.picklist(AGENT_NAMES),
  v.pipe(v.string(), v.regex(/[/\\]/)),
  v.object({ argv: Argv, checkout: v.optional(v.boolean()) }),
  Argv,
]);

/** The kinds of value that a setting can have. `form` tells the user what to type. */
const KINDS = {
  agent: {
    schema: AgentValue,
    form: `${AGENT_NAMES.join(", ")}, a path with a slash, or {"argv": ["program", "argument"]}`,
  },
  text: { schema: v.string(), form: "text" },
  count: { schema: v.pipe(v.number(), v.integer(), v.minValue(1)), form: "a whole number from 1 up" },
  days: { schema: v.pipe(v.number(), v.minValue(0)), form: "a number of days" },
  switch: { schema: v.boolean(), form: "true or false" },
} as const;

interface Definition {
  kind: keyof typeof KINDS;
  about: string;
  fallback?: number | boolean;
}

export interface Settings {
  values: { [K in AgentKey]?: AgentChoice } & { [K in ModelKey]?: string } & {
    claude_dir?: string;
    no_ai: boolean;
  } & Record<"max_calls" | "agent_timeout" | "patch_limit" | "feedback_limit" | "stale_days" | "guard_holds", number>;
  /** For each key: its variable, the file, or "default". */
  sources: Record<SettingKey, string>;
  warnings: string[];
}
export type SettingKey = keyof Settings["values"];

export const SETTINGS = {
  agent: { kind: "agent", about: "The agent for every role" },
  ...Object.fromEntries(ROLES.map((role) => [`${role}_agent`, { kind: "agent", about: `The agent for the ${role}` }])),
  model: { kind: "text", about: "Unset: sonnet for Claude's analysis. Empty, and for all else: the CLI's default" },
  ...Object.fromEntries(
    AGENT_NAMES.map((name) => [`${name}_model`, { kind: "text", about: `The model for ${name}; it wins over model` }]),
  ),
  max_calls: { kind: "count", fallback: 20, about: "The most agent calls that one command makes" },
  agent_timeout: { kind: "count", fallback: 900, about: "Seconds allowed for one call" },
  no_ai: { kind: "switch", fallback: false, about: "Analyse and report with no model" },
  claude_dir: { kind: "text", about: "Claude Code's folder, when it is not $CLAUDE_CONFIG_DIR or ~/.claude" },
  patch_limit: { kind: "count", fallback: 60_000, about: "Characters of patches that the analyst is given" },
  feedback_limit: { kind: "count", fallback: 20_000, about: "Characters of feedback that the analyst is given" },
  stale_days: { kind: "days", fallback: 7, about: "Days after which an idle chain is swept" },
  guard_holds: { kind: "count", fallback: 3, about: "How often in a row the guard holds one agent session" },
} as Readonly<Record<SettingKey, Definition>>;
export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];

export const SettingsSchema = v.object({
  schema: v.optional(v.literal(1)),
  ...Object.fromEntries(SETTING_KEYS.map((key) => [key, v.optional(KINDS[SETTINGS[key].kind].schema)])),
  // Empty: the user has declined the offer of an agent.
  agent: v.optional(v.union([...AgentValue.options, v.literal("")])),
});

export interface SettingsPlace {
  home: string | undefined;
  env: Environment;
  /** What a relative path in a variable or on the command line starts from. */
  cwd: string;
}

export function loadSettings(place: SettingsPlace): Settings {
  const file = readSettingsFile(place.home);
  const values: Record<string, unknown> = {};
  const sources: Record<string, string> = {};
  for (const key of SETTING_KEYS) {
    const given = findSetting(key, place, file);
    sources[key] = given?.source ?? "default";
    const isSet = given !== undefined && !clearsSetting(key, given.value);
    values[key] = isSet ? parseSetting(key, given.value, given.origin) : SETTINGS[key].fallback;
  }
  return { values, sources, warnings: file ? unknownKeyWarnings(file) : [] } as Settings;
}

/** An empty value switches a setting off, but an empty model is a choice of its own. */
export function clearsSetting(key: SettingKey, value: unknown): boolean {
  return value === "" && !key.endsWith("model");
}

/** The variable wins over the file. Undefined when neither has the key. */
function findSetting(
  key: SettingKey,
  { home, env, cwd }: SettingsPlace,
  file: JsoncDocument | undefined,
): { value: unknown; source: string; origin: Origin } | undefined {
  const variable = `REREVIEW_${key.toUpperCase()}`;
  if (env[variable] !== undefined) return { value: env[variable], source: variable, origin: { from: variable, cwd } };
  const value = file?.value[key];
  if (!home || !file || value === undefined || value === null) return undefined;
  return { value, source: file.name, origin: { from: file.locate([key]), cwd: home } };
}

function unknownKeyWarnings(file: JsoncDocument): string[] {
  return Object.keys(file.value)
    .filter((key) => !Object.hasOwn(SettingsSchema.entries, key))
    .map((key) =>
      `${file.locate([key])}: ${key} is not a known setting, and is ignored. ${chooseFrom(key, SETTING_KEYS)}`
    );
}

function readSettingsFile(home: string | undefined): JsoncDocument | undefined {
  const path = `${home}/config.json`;
  if (!home || !exists(path)) return undefined;
  const text = readText(path, { what: "settings file", hint: "Fix or delete it", maxBytes: LIMITS.configBytes });
  return new JsoncDocument(path, text.trim() ? text : "{}");
}

interface Origin {
  /** Where the value was given, for an error. */
  from: string;
  /** What a relative path in it starts from. */
  cwd: string;
}

/** The value that some text means. Text that means none comes back as it is, for the schema to refuse. */
function fromText(kind: Definition["kind"], text: string): unknown {
  if (kind === "text") return text;
  if (kind === "switch") {
    if (/^(true|yes|on|1)$/i.test(text)) return true;
    return /^(false|no|off|0)$/i.test(text) ? false : text;
  }
  try {
    return JSON.parse(text);
  } catch {
    return isAgentName(text.toLowerCase()) ? text.toLowerCase() : text;
  }
}

function checkedValue(key: SettingKey, given: unknown, from: string): unknown {
  const { kind } = SETTINGS[key];
  const value = typeof given === "string" ? fromText(kind, given.trim()) : given;
  if (v.is(KINDS[kind].schema, value)) return value;
  throw new Failure("usage", `${from}: ${key} cannot be ${JSON.stringify(given)}`, `Make it ${KINDS[kind].form}`);
}

/** Reads a value from the file, or as it is typed in a variable or on the command line. */
export function parseSetting(key: SettingKey, given: unknown, { from, cwd }: Origin): unknown {
  const value = checkedValue(key, given, from);
  if (SETTINGS[key].kind === "agent") return agentChoice(value, cwd);
  if (key === "claude_dir" && !String(value).startsWith("~")) return resolve(cwd, String(value));
  return value;
}

/** Reads the value of `--agent`. */
export function parseAgentFlag(given: string, cwd: string): AgentChoice {
  return agentChoice(checkedValue("agent", given, "--agent"), cwd);
}

function agentChoice(checked: unknown, cwd: string): AgentChoice {
  const value = v.parse(AgentValue, checked);
  if (isAgentName(value)) return value;
  const [program = "", ...args] = argvOf(value);
  // The command runs at a repository's root, where a relative path would name that repository's file.
  const argv = [/[/\\]/.test(program) ? resolve(cwd, program) : program, ...args];
  return typeof value === "object" && "checkout" in value && value.checkout ? { argv, checkout: true } : { argv };
}

function argvOf(command: string | string[] | { argv: string[] }): string[] {
  if (typeof command === "string") return [command];
  return Array.isArray(command) ? command : command.argv;
}

/** Sets or, with undefined, removes one key. The rest of the file stays as it is. */
export async function storeSetting(home: string, key: SettingKey, value: unknown): Promise<void> {
  const { applyEdits, modify } = await import("jsonc-parser");
  const text = readSettingsFile(home)?.text ?? '{\n  "schema": 1\n}\n';
  const edits = modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  Deno.mkdirSync(home, PRIVATE_FOLDER);
  editUsersFile(`${home}/config.json`, applyEdits(text, edits), 0o600);
}
