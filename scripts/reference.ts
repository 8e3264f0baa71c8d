// Makes the command reference from the help that the program prints, so that the two cannot differ.

import { runApplication } from "../lib/cli/application.ts";
import { COMMANDS } from "../lib/cli/command_table.ts";
import type { Session } from "../lib/cli/session.ts";

export async function commandReference(): Promise<string> {
  const sections = ["# Commands", "`deno task docs` writes this page from the help text.", await helpBlock([])];
  for (const name of Object.keys(COMMANDS)) sections.push(`## ${name}`, await helpBlock(name.split(" ")));
  return `${sections.join("\n\n")}\n`;
}

/** The help of the command that `words` name, or with none of the program, without what every help repeats. */
async function helpBlock(words: readonly string[]): Promise<string> {
  const printed: string[] = [];
  // No command runs under --help, so somewhere to write is all of a session that is needed.
  const out: Pick<Session["out"], "write"> = { write: (text) => printed.push(text) };
  await runApplication([...words, "--help"], { out } as Session);
  // A command keeps its first usage line. The program's usage only lists the commands again.
  const keptUsage = words.length > 0 ? "$1\n\n" : "";
  const help = printed.join("")
    .replace(/^USAGE\n {2}(.*)\n(?: {2}.*\n)*\n/, keptUsage)
    .replace(/^ +-h +--help .*\n|^ +-- +All subsequent.*\n/gm, "")
    .replace(/ +$/gm, "")
    .replace(/\nFLAGS\n(?=\n|$)/, "")
    .trim();
  return `\`\`\`text\n${help}\n\`\`\``;
}
