// Makes the command reference from the help that the program prints, so that the two cannot differ.

import { loadCommands } from "../lib/cli/command_table.ts";
import { commandHelp, programHelp } from "../lib/cli/help/help.ts";
import { type Line, plainText } from "../lib/cli/terminal.ts";

export async function commandReference(): Promise<string> {
  const commands = await loadCommands();
  const sections = [
    "# Commands",
    "`deno task docs` writes this page from the help text.",
    block(programHelp(commands)),
  ];
  for (const [name, command] of commands) sections.push(`## ${name}`, block(commandHelp(name, command)));
  return `${sections.join("\n\n")}\n`;
}

function block(lines: readonly Line[]): string {
  return `\`\`\`text\n${lines.map(plainText).join("\n")}\n\`\`\``;
}
