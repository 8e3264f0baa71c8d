// All that is particular to one built-in agent. Each agent's file fills this in, and built_in.ts lists them.

import type * as v from "valibot";
import type { InstructionFile } from "../config/agent_names.ts";
import type { JsonObject } from "../config/jsonc.ts";
import type { Role } from "../config/settings.ts";
import type { Environment } from "../process/find_program.ts";
import type { Driver } from "./driver.ts";
import type { SessionFinder } from "./past/session_events.ts";

export interface AgentDefinition {
  /** Makes one headless call. A failure comes back with advice, such as how to log in. */
  call: Driver;
  /** The models for when the user has set none. A role that is left out gets the CLI's own default. */
  defaultModels?: Partial<Record<Role, string>>;
  /** Matches the names of its vendor's models. An agent that serves every vendor's has none. */
  modelNames?: RegExp;
  /** The most diff that one packet may hold. It leaves room for the rules, and for the files that the model reads. */
  maxPacketBytes: number;
  /** What the user should know before the first call, such as who will be billed. */
  notice?(env: Environment): string | undefined;
  /** A variable that it sets for the commands that it runs. */
  shellVariable: string;
  /** Whether `env` is that of a command which this agent runs with no network. */
  blocksNetwork?(env: Environment): boolean;

  /** The instruction file that it reads by default. */
  instructionFile: InstructionFile;
  /** The folders at a repository's root from which it reads settings, hooks or skills. */
  repositoryFolders: readonly string[];
  /** The other files and folders, in any folder, that configure it. */
  otherConfigurationFiles: readonly string[];
  /**
   * The files and folders, in any folder, that its checkout lacks, because no flag keeps it from obeying them. Not even
   * the base's may stay: a hook there could start a script that the change has rewritten.
   */
  keptOutOfCheckout?: readonly string[];
  /** Whether its tools read and write through a link that leaves the project. Its checkout then lacks those links. */
  followsLinksOutside?: boolean;
  /** The names of the instruction files whose `@path` imports it loads during a call, by the user's settings. */
  filesThatImport?(env: Environment): readonly string[];
  /** The other files that it loads because this configuration file names them. All paths start at the root. */
  filesNamedIn?(file: { path: string; text: string }): string[];
  /** Where it reads a repository's skills, from the root. */
  repositorySkills: string;
  userFolders(place: UserPlace): AgentFolders;

  hooks: HookTraits;
  messages?: MessageTraits;
  /** For an agent that writes a transcript as it goes. */
  transcript?: TranscriptTraits;
  /** Loads the reader of the sessions that it has stored, which only `import` needs. */
  pastSessions(): Promise<{ default: SessionFinder }>;
}

/** What decides where an agent keeps the user's own files. */
export interface UserPlace {
  /** The user's home folder. */
  user: string;
  env: Environment;
  /** The setting `claude_dir`. */
  claudeDir?: string;
}

export interface AgentFolders {
  /** The agent's own folder. If it exists, the agent counts as installed. */
  folder: string;
  /** The file that holds its hooks. */
  settings: string;
  /** For an agent that knows no hooks: the plugin that runs those in `settings`. */
  plugin?: { path: string; text: string };
  skills: string;
}

/** `halt`: the turn ended without a stop, on an interrupt or an error. */
export type HookKind = "start" | "prompt" | "stop" | "halt" | "end";

export interface HookTraits {
  /** The events that `setup` hooks, by the agent's name for each. `timeout` is in the unit of its settings file. */
  events: Readonly<Record<string, { kind: HookKind; timeout: number }>>;
  /** The payload's key whose value is the same for every message of one turn. */
  turnIdKey?: string;
  /** For an agent whose subagents send prompts and stops of their own: the key that only their payloads have. */
  subagentKey?: string;
  /** For an agent whose hooks follow its `cd`: the variable that names the folder in which it was started. */
  projectFolderVariable?: string;
  /** For an agent that does not name the transcript in every payload: where it is. */
  transcriptOf?(session: string, env: Environment): string;
  /** Whether it sends a stop hook's reason back as a prompt that looks typed, in its hooks and its transcript alike. */
  repeatsStopReasonAsPrompt?: boolean;
  /** What the user does to make new hooks take effect. */
  afterSetup: string;
  /** The file that switches all hooks off, if one does. `settings` is the content of the file that holds them. */
  switchedOffIn?(folders: AgentFolders, settings: JsonObject): string | undefined;
  /** Any other reason why it may skip hooks that are installed, with the way out. */
  warning?(folders: AgentFolders): string | undefined;
}

/** How to tell what a person typed from what the agent sends in their name. */
export interface MessageTraits {
  /** Matches a message of which nothing was typed. */
  generated: RegExp;
  /** These match what it adds to a typed message. */
  additions: readonly RegExp[];
}

/** A transcript has one JSON object on each line. */
export interface TranscriptTraits {
  /** The shapes of the lines that hold a user's message. Each gives the message's text. */
  userLines: readonly v.GenericSchema<unknown, string>[];
  /** Matches at least those lines, so that the others need not be parsed. */
  mayBeUserLine: RegExp;
  /** Matches the name of each tool that can write a file. */
  writingTools: RegExp;
  /** For an agent with no hook on an interrupt: whether these lines end in one. */
  endsInInterrupt?(lines: readonly string[]): boolean;
}
