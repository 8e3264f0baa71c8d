// Installs and removes the hooks, the tracking skill and any plugin in an agent's own folders.

import { dirname } from "pathe";
import skill from "../../skills/rereview-track/SKILL.md" with { type: "text" };
import type { AgentFolders } from "../agent/definition.ts";
import { withHooks, withoutHooks } from "../agent/hook_settings.ts";
import { JsoncDocument } from "../config/jsonc.ts";
import type { AgentName } from "../config/agent_names.ts";
import { digestText } from "../digest.ts";
import { exists, inspectPath, namesIn, remove } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { editUsersFile, readText, replaceUsersFile } from "../store/files.ts";
import { agentCommand } from "./launcher.ts";
import { readInstalled, register, unregister } from "./registry.ts";

export function skillPath({ skills }: Pick<AgentFolders, "skills">): string {
  return `${skills}/rereview-track/SKILL.md`;
}

export function readAgentSettings(path: string): JsoncDocument {
  const text = exists(path)
    ? readText(path, { what: "settings file", hint: "Fix it", maxBytes: LIMITS.configBytes })
    : "";
  return new JsoncDocument(path, text.trim() ? text : "{}\n");
}

export interface SettingsEdit {
  changed: boolean;
  backup: string | null;
}

/** An earlier copy is never overwritten. */
function freeBackupPath(path: string): string {
  for (let number = 1;; number++) {
    const backup = `${path}.rereview-${number}.bak`;
    if (!exists(backup)) return backup;
  }
}

/** It keeps a copy of the old file first. */
function rewrite({ name: path, text: old }: JsoncDocument, text: string): SettingsEdit {
  if (text === old) return { changed: false, backup: null };
  const backup = exists(path) ? freeBackupPath(path) : null;
  if (backup) Deno.copyFileSync(path, backup);
  editUsersFile(path, text);
  return { changed: true, backup };
}

export async function installAgentHooks(home: string, agent: AgentName, folders: AgentFolders): Promise<SettingsEdit> {
  const document = readAgentSettings(folders.settings);
  const text = withHooks(document, { agent, command: agentCommand(home, agent) });
  await register(home, { kind: "agent-hooks", path: folders.settings, created: !exists(folders.settings) });
  return rewrite(document, text);
}

export async function removeAgentHooks(home: string, path: string): Promise<SettingsEdit> {
  const document = readAgentSettings(path);
  const text = withoutHooks(document);
  // A file that setup created goes again, unless the user has put something into it.
  const isRemovable = text.trim() === "{}" && readInstalled(home).some((entry) => entry.path === path && entry.created);
  if (isRemovable) remove(path);
  const edited = isRemovable ? { changed: true, backup: null } : rewrite(document, text);
  await unregister(home, path);
  return edited;
}

/** A file that is rereview's from its first byte to its last. */
export interface OwnFile {
  kind: "skill" | "plugin";
  path: string;
  text: string;
}

/** What an agent needs beside its hooks. */
export function ownFiles({ skills, plugin }: AgentFolders): OwnFile[] {
  const files: OwnFile[] = [{ kind: "skill", path: skillPath({ skills }), text: skill }];
  return plugin ? [...files, { kind: "plugin", ...plugin }] : files;
}

async function isAsWritten(home: string, { path, text }: { path: string; text?: string }): Promise<boolean> {
  const present = Deno.readTextFileSync(path);
  const digest = await digestText(present);
  return present === text || readInstalled(home).some((entry) => entry.path === path && entry.digest === digest);
}

/** False when the user has edited it, and it stays as it is. */
export async function installOwnFile(home: string, file: OwnFile): Promise<boolean> {
  const { kind, path, text } = file;
  if (exists(path) && !await isAsWritten(home, file)) return false;
  await register(home, { kind, path, digest: await digestText(text) });
  replaceUsersFile(path, text);
  return true;
}

/** False when the user has edited it, and it stays. */
export async function removeOwnFile(home: string, file: { path: string; text?: string }): Promise<boolean> {
  const { path } = file;
  const isRemovable = !exists(path) || await isAsWritten(home, file);
  if (isRemovable) remove(path);
  // A link in the folder's place is the user's.
  const folder = dirname(path);
  if (inspectPath(folder)?.isDirectory && namesIn(folder).length === 0) remove(folder);
  await unregister(home, path);
  return isRemovable;
}
