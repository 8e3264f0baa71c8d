import { COMMANDS } from "../lib/cli/command_table.ts";

/** The command reference, from the help that the bundle prints. */
export async function commandReference(): Promise<string> {
  const bundle = new URL("../dist/rereview.js", import.meta.url).href;
  const sections = ["# Commands", "`deno task docs` writes this page from the help text."];
  for (const name of ["", ...Object.keys(COMMANDS)]) {
    const args = [
      "run",
      "--no-config",
      "--allow-read",
      "--allow-env",
      bundle,
      ...name.split(" ").filter(Boolean),
      "--help",
    ];
    const { stdout } = await new Deno.Command(Deno.execPath(), { args }).output();
    const help = new TextDecoder().decode(stdout).replace(
      /^USAGE\n( {2}.*\n)+\n/,
      (usage) => name ? usage.split("\n")[1]!.trim() + "\n\n" : "",
    )
      .replace(/^ +-h +--help .*\n|^ +-- +All subsequent.*\n/gm, "").replace(/ +$/gm, "").replace(
        /\nFLAGS\n(?=\n|$)/,
        "",
      ).trim();
    sections.push(...name ? [`## ${name}`] : [], `\`\`\`text\n${help}\n\`\`\``);
  }
  return `${sections.join("\n\n")}\n`;
}
