// Gemini CLI's files: the user's settings, the folders that they trust, and the sessions that it stores.

import { basename, dirname, join } from "pathe";
import * as v from "valibot";
import { namesIn, pathInside, realPath, remove } from "../disk.ts";
import type { Environment } from "../process/find_program.ts";
import { userHome } from "../process/user_home.ts";
import { readAgentFile } from "./driver.ts";

const TrustSwitchedOff = v.object({ security: v.object({ folderTrust: v.object({ enabled: v.literal(false) }) }) });
const TrustRules = v.record(v.string(), v.string());

export function geminiFolder(env: Environment, user = userHome(env)): string {
  return `${env.GEMINI_CLI_HOME || user}/.gemini`;
}

/** The names under which it looks for instructions. The user's setting `context.fileName` can add to them. */
export function instructionNames(env: Environment): string[] {
  const settings = readAgentFile(`${geminiFolder(env)}/settings.json`);
  const [, value = ""] = /"fileName"\s*:\s*("[^"]*"|\[[^\]]*\])/.exec(settings) ?? [];
  return ["GEMINI.md", ...[...value.matchAll(/"([^"]+)"/g)].map(([, name = ""]) => basename(name))];
}

/** A `.env` can name a file as the system prompt. */
export function systemPromptsIn({ path, text }: { path: string; text: string }): string[] {
  if (basename(path) !== ".env") return [];
  return [...text.matchAll(/\bGEMINI_SYSTEM_MD\s*=\s*["']?([^"'\s]+)/g)].map(([, file = ""]) => join(file));
}

/** Whether Gemini would trust `folder`, had the user started it there. Of several rules, the longest decides. */
export async function isTrustedByUser(folder: string, env: Environment): Promise<boolean> {
  if (env.GEMINI_RESTRICTED_MODE === "true" || env.GEMINI_CLI_TRUST_WORKSPACE === "false") return false;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === "true") return true;
  const { parse } = await import("jsonc-parser");
  if (v.is(TrustSwitchedOff, parse(readAgentFile(`${geminiFolder(env)}/settings.json`)))) return true;

  const rules = parse(readAgentFile(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || `${geminiFolder(env)}/trustedFolders.json`));
  if (!v.is(TrustRules, rules)) return false;
  const [, level] = Object.entries(rules).sort(([a], [b]) => b.length - a.length).find(([path, level]) => {
    const covered = realPath(level === "TRUST_PARENT" ? dirname(path) : path);
    return covered !== undefined && pathInside(covered, realPath(folder) ?? folder) !== undefined;
  }) ?? [];
  return level === "TRUST_FOLDER" || level === "TRUST_PARENT";
}

/** Gemini stores every conversation, and no flag stops that. A chat's file name has only the start of its id. */
export function removeSession(id: string, env: Environment): void {
  const stored = `${geminiFolder(env)}/tmp`;
  for (const project of namesIn(stored).map((name) => `${stored}/${name}`)) {
    const chats = namesIn(`${project}/chats`).filter((name) => name.includes(`-${id.slice(0, 8)}.json`));
    for (const chat of chats.map((name) => `${project}/chats/${name}`)) {
      if (readAgentFile(chat).includes(id)) remove(chat);
    }
    for (const name of [id, `chats/${id}`, `tool-outputs/session-${id}`]) remove(`${project}/${name}`);
  }
}
