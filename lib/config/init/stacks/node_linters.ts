// Chooses a Node package's linters and formatters, with the arguments that their installed versions take.

import { relative } from "pathe";
import type { ToolCommands, UsageQuery } from "../commands/usage.ts";
import { ancestry, type Project } from "../project.ts";
import { keepOutermost, reaches, removeTool, toolsInside } from "./nesting.ts";
import { isOlderThan, localProgram } from "./node_install.ts";
import type { Package, Tool } from "./package.ts";

export const SOURCE_FILE = /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/;
const SOURCE_GLOB = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}";
const FLAT_CONFIG = /^eslint\.config\.[cm]?[jt]s$/;
const CONFIGS = {
  eslint: /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/,
  oxlint: /^\.oxlintrc\.jsonc?$/,
  biome: /^biome\.jsonc?$/,
  prettier: /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/,
  oxfmt: /^\.oxfmtrc\.jsonc?$/,
};
const NO_WARN_IGNORED = "--no-warn-ignored";
/** For a file that is not formatted, Biome's own message only introduces a diff that this reporter leaves out. */
const BIOME_ANNOTATIONS = {
  type: "regex-lines",
  pattern: "::(?P<severity>\\w+) title=(?P<rule>[^,]*),file=(?P<file>.+?),line=(?P<line>\\d+),.*?::" +
    "(?:Formatter would have printed.*|(?P<message>.*))",
  message: "This file is not formatted; run biome format --write on it",
} as const;

export function lintersFor(project: Project, commands: ToolCommands, query: UsageQuery): Tool[] {
  const { folder } = query;
  const manifest = project.json(folder, "package.json");
  const hasConfig = (id: keyof typeof CONFIGS) => project.foldersWith(CONFIGS[id]).includes(folder);
  const toolOf = (id: string, name = id): Tool => {
    return { id, program: localProgram(project, folder, name), usage: commands.usage(id, query) };
  };
  const [eslint, oxlint, biome] = [toolOf("eslint"), toolOf("oxlint"), toolOf("biome")];
  const tools: Tool[] = [];
  if (eslint.usage || hasConfig("eslint") || manifest.eslintConfig) tools.push(eslintTool(project, folder, eslint));
  if (oxlint.usage || hasConfig("oxlint")) tools.push(oxlint);
  // `biome check` and `biome ci` also check the formatting.
  const checksFormat = biome.usage !== undefined && biome.usage.start[1] !== "lint";
  if (biome.usage || hasConfig("biome")) tools.push(biomeTool(project, folder, biome, checksFormat ? "check" : "lint"));

  const biomeFormat = toolOf("biome-format", "biome");
  biomeFormat.usage ??= commands.usage("biome", { ...query, accepts: ({ start }) => start[1] !== "lint" });
  if (biomeFormat.usage && !checksFormat) tools.push(biomeTool(project, folder, biomeFormat, "format"));
  const [prettier, oxfmt] = [toolOf("prettier"), toolOf("oxfmt")];
  // Prettier refuses a file that it is given by name and that a `!` pattern leaves out.
  if (prettier.usage?.flags.some((flag) => flag.startsWith("!"))) {
    prettier.usage.flags.push("--no-error-on-unmatched-pattern");
  }
  tools.push(...[prettier, oxfmt].filter(({ usage }) => usage));
  if (biomeFormat.usage || prettier.usage || oxfmt.usage) return tools;
  // With no command to say what else the project formats, a config stands for its code alone.
  const settings = { when_paths: [SOURCE_GLOB] };
  if (hasConfig("oxfmt")) tools.push({ ...oxfmt, settings });
  else if (hasConfig("prettier") || manifest.prettier) tools.push({ ...prettier, settings });
  return tools;
}

/** ESLint warns of each ignored file that it is given by name, and `--max-warnings` counts those. */
function eslintTool(project: Project, folder: string, tool: Tool): Tool {
  const isFlat = ancestry(folder).some((above) => project.foldersWith(FLAT_CONFIG).includes(above));
  if (isFlat && !isOlderThan(project, folder, ["eslint", "8.51"])) {
    return { ...tool, args: ["--format", "json", NO_WARN_IGNORED, "{files}"] };
  }
  return tool.usage ? { ...tool, args: ["--format", "json", "."] } : tool;
}

/** Biome has had the Checkstyle reporter since 2.3, and GitHub's since 1.8. */
function biomeTool(project: Project, folder: string, tool: Tool, subcommand: string): Tool {
  const argsWith = (...flags: string[]) => [subcommand, ...flags, "--no-errors-on-unmatched", "{files}"];
  if (isOlderThan(project, folder, ["biome", "1.8"])) {
    return { ...tool, args: argsWith(), settings: { parser: undefined, filter_mode: undefined } };
  }
  if (isOlderThan(project, folder, ["biome", "2.3"])) {
    const settings = { parser: BIOME_ANNOTATIONS };
    return { ...tool, args: argsWith("--reporter=github", "--max-diagnostics=none"), settings };
  }
  return { ...tool, args: argsWith("--reporter=checkstyle", "--max-diagnostics=none") };
}

/** Leaves each file to one gate of each linter. */
export function lintEachFileOnce(project: Project, packages: readonly Package[]): void {
  const reads = SOURCE_FILE;
  // ESLint reads the flat config of the folder that it runs in, so an inner package's gate has to stay.
  for (const owner of packages) {
    const tool = owner.tools.find(({ id, program, args }) =>
      id === "eslint" && program && args?.includes(NO_WARN_IGNORED)
    );
    if (!tool) continue;
    for (const inner of toolsInside(owner, "eslint", packages)) {
      const { folder } = inner.owner;
      if (!reaches(project, { owner, tool }, { folder, reads })) continue;
      if (tool.usage && !inner.tool.usage && !project.foldersWith(FLAT_CONFIG).includes(folder)) removeTool(inner);
      else tool.args?.splice(-1, 0, `--ignore-pattern=${relative(`/${owner.folder}`, `/${folder}`)}/`);
    }
  }
  const usesFlatConfig = project.foldersWith(FLAT_CONFIG).length > 0;
  const ids = ["oxlint", "biome", "biome-format", "prettier", "oxfmt", ...usesFlatConfig ? [] : ["eslint"]];
  keepOutermost(project, packages, { ids, reads });
}
