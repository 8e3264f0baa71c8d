// Reads commits' whole messages.

import { splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";

/** One for each commit that `selection` names. */
export async function readMessages({ git }: Repository, selection: readonly string[]): Promise<string[]> {
  const format = ["-z", "--format=%B", "--no-show-signature", "--encoding=UTF-8"];
  const { code, stdout } = await git.attempt(["log", ...format, ...selection, "--"]);
  return code === 0 ? splitFields(new TextDecoder().decode(stdout)).map((message) => message.trim()) : [];
}
