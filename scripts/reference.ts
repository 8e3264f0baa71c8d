// Makes the command reference from the help that the bundle prints, so that the two cannot differ.

import { COMMANDS } from "../lib/cli/command_table.ts";

const BUNDLE = new URL("../dist/rereview.js", import.meta.url).href;

export async function commandReference(): Promise<string> {
  const sections = ["# Commands", "`deno task docs` writes this page from the help text.", await helpBlock([])];
  for (const name of Object.keys(COMMANDS)) sections.push(`## ${name}`, await helpBlock(name.split(" ")));
  return `${sections.join("\n\n")}\n`;
}

/** The help of the command that `words` name, or with none of the program, without what every help repeats. */
async function helpBlock(words: readonly string[]): Promise<string> {
  const args = ["run", "--no-config", "--allow-read", "--allow-env", BUNDLE, ...words, "--help"];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args }).output();
  // A command keeps its first usage line. The program's usage only lists the commands again.
  const keptUsage = words.length > 0 ? "$1\n\n" : "";
  const help = new TextDecoder().decode(stdout)
    .replace(/^USAGE\n {2}(.*)\n(?: {2}.*\n)*\n/, keptUsage)
    .replace(/^ +-h +--help .*\n|^ +-- +All subsequent.*\n/gm, "")
    .replace(/ +$/gm, "")
    .replace(/\nFLAGS\n(?=\n|$)/, "")
    .trim();
  return `\`\`\`text\n${help}\n\`\`\``;
}
