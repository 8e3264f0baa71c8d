// The user's own settings. They live in the home folder and the environment, so no repository can choose an agent.

import { resolve } from "pathe";
import * as v from "valibot";
import { exists, realPath } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import type { Environment } from "../process/find_program.ts";
import { PRIVATE_FOLDER, readText, writeAtomically } from "../record/files.ts";
import { JsoncDocument } from "./jsonc.ts";
import { chooseFrom } from "./validate.ts";

export const AGENT_NAMES = ["claude", "codex", "gemini"] as const;
export type AgentChoice = typeof AGENT_NAMES[number] | { argv: string[] };

const AGENT_FORMS = `${AGENT_NAMES.join(", ")}, a path with a slash, or {"argv": ["program", "argument"]}`;
const Argv = v.pipe(v.array(v.string()), v.nonEmpty());
const Agent = v.optional(
  v.union([v.picklist(AGENT_NAMES), v.pipe(v.string(), v.regex(/[/\\]/)), v.object({ argv: Argv }), Argv]),
);
const Positive = v.pipe(v.number(), v.integer(), v.minValue(1));

export const SettingsSchema = v.object({
  schema: v.optional(v.literal(1)),
  agent: Agent,
  reviewer_agent: Agent,
  producer_agent: Agent,
  model: v.optional(v.string()),
  max_calls: v.optional(Positive),
  agent_timeout: v.optional(Positive),
});

const KEYS = {
  agent: { form: AGENT_FORMS, fallback: undefined },
  reviewer_agent: { form: AGENT_FORMS, fallback: undefined },
  producer_agent: { form: AGENT_FORMS, fallback: undefined },
  model: { form: "the name of a model", fallback: undefined },
  max_calls: { form: "a whole number from 1 up", fallback: 20 },
  agent_timeout: { form: "a whole number of seconds", fallback: 900 },
} as const;
export type SettingKey = keyof typeof KEYS;
export const SETTING_KEYS = Object.keys(KEYS) as SettingKey[];

export interface Settings {
  values: { [K in `${"" | "reviewer_" | "producer_"}agent`]?: AgentChoice } & {
    model?: string;
    max_calls: number;
    agent_timeout: number;
  };
  /** For each key: its variable, the file, or "default". */
  sources: Record<SettingKey, string>;
  warnings: string[];
}

export interface SettingsPlace {
  home: string | undefined;
  env: Environment;
  /** What a relative path in a variable or on the command line starts from. */
  cwd: string;
}

export function loadSettings({ home, env, cwd }: SettingsPlace): Settings {
  const file = readSettingsFile(home);
  const values: Record<string, unknown> = {};
  const sources: Record<string, string> = {};
  for (const key of SETTING_KEYS) {
    const variable = `REREVIEW_${key.toUpperCase()}`;
    const stored = file?.value[key] ?? "";
    // An empty variable switches a stored value off.
    const typed = env[variable];
    sources[key] = typed !== undefined ? variable : stored !== "" ? file!.name : "default";
    values[key] = (typed !== undefined
      ? typed && parseSetting(key, typed, { from: variable, cwd })
      : stored !== "" && checkSetting(key, stored, { from: file!.locate([key]), cwd: home! })) || KEYS[key].fallback;
  }
  const warnings = Object.keys(file?.value ?? {}).filter((key) => !Object.hasOwn(SettingsSchema.entries, key))
    .map((key) =>
      `${file!.locate([key])}: ${key} is not a known setting, and is ignored. ${chooseFrom(key, SETTING_KEYS)}`
    );
  return { values, sources, warnings } as Settings;
}

function readSettingsFile(home: string | undefined): JsoncDocument | undefined {
  const path = `${home}/config.json`;
  if (!home || !exists(path)) return undefined;
  const text = readText(path, { what: "settings file", mend: "Mend or delete it", maxBytes: LIMITS.configBytes });
  return new JsoncDocument(path, text.trim() ? text : "{}");
}

interface Origin {
  from: string;
  cwd: string;
}

/** Reads a value as it is typed in a variable or on the command line. */
export function parseSetting(key: SettingKey, typed: string, origin: Origin): unknown {
  let value: unknown = typed.trim();
  if (key !== "model" && /^(\d+$|[[{])/.test(typed.trim())) {
    try {
      value = JSON.parse(typed);
    } catch {
      // The check below names the forms that are allowed.
    }
  }
  return checkSetting(key, value, origin);
}

function checkSetting(key: SettingKey, given: unknown, { from, cwd }: Origin): unknown {
  const value = AGENT_NAMES.find((name) => key !== "model" && name === String(given).toLowerCase()) ?? given;
  const parsed = v.safeParse(SettingsSchema.entries[key], value);
  if (!parsed.success) {
    throw new Failure("usage", `${from}: ${key} cannot be ${JSON.stringify(given)}`, `Make it ${KEYS[key].form}`);
  }
  if (!key.endsWith("agent") || AGENT_NAMES.some((name) => name === value)) return value;
  const [program, ...args] = typeof value === "string"
    ? [value]
    : Array.isArray(value)
    ? value
    : (value as { argv: string[] }).argv;
  // The command runs at a repository's root, where a relative path would name that repository's file.
  return { argv: [/[/\\]/.test(program) ? resolve(cwd, program) : program, ...args] };
}

/** Sets or, with undefined, removes one key. The rest of the file stays as it is. */
export async function storeSetting(home: string, key: SettingKey, value: unknown): Promise<void> {
  const { applyEdits, modify } = await import("jsonc-parser");
  const text = readSettingsFile(home)?.text ?? '{\n  "schema": 1\n}\n';
  const edits = modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  Deno.mkdirSync(home, PRIVATE_FOLDER);
  writeAtomically(realPath(`${home}/config.json`) ?? `${home}/config.json`, applyEdits(text, edits));
}
