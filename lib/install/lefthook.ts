// Finds a repository's lefthook config, and says how rereview joins its pre-push hook.

import { exists } from "../disk.ts";

const PREFIXES = ["", ".", ".config/"];
const EXTENSIONS = ["yml", "yaml", "json", "jsonc", "toml"];

/** It is a script, because lefthook skips a command whenever HEAD has nothing to push, whatever branch is pushed. */
export const SCRIPT_FILE = ".lefthook-local/pre-push/rereview.sh";
export const LOCAL_CONFIG = [
  "pre-push:",
  "  scripts:",
  "    rereview.sh:",
  "      runner: sh",
  "      use_stdin: true",
];

export interface Lefthook {
  /** The config that is one person's own, relative to the root. It may not exist yet. */
  localConfig: string;
}

export function findLefthook(root: string): Lefthook | undefined {
  const fileNamed = (name: string) =>
    PREFIXES.flatMap((prefix) => EXTENSIONS.map((extension) => `${prefix}${name}.${extension}`))
      .find((file) => exists(`${root}/${file}`));
  const localConfig = fileNamed("lefthook-local") ?? fileNamed("lefthook")?.replace(/\.\w+$/, "-local.yml");
  return localConfig ? { localConfig } : undefined;
}

/** Whether `LOCAL_CONFIG` can go after `text`. It cannot where there is a pre-push hook already. */
export async function takesLocalConfig(path: string, text: string): Promise<boolean> {
  if (!/\.ya?ml$/.test(path)) return false;
  const { load, YAMLException } = await import("js-yaml");
  try {
    load([text, ...LOCAL_CONFIG].join("\n"));
    return true;
  } catch (error) {
    if (error instanceof YAMLException) return false;
    throw error;
  }
}
