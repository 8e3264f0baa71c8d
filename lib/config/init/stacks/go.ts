// Finds Go modules, and which of them are built on which.

import { runsAllTests, type ToolCommands, type UsageQuery } from "../commands/usage.ts";
import { ancestry, folderOf, type Project } from "../project.ts";
import { keepOutermost } from "./nesting.ts";
import { gateId, type Package, type Tool } from "./package.ts";

const GO_FILE = /\.go$/;
/** `./...` passes over these folders and files. */
const NOT_BUILT = /(^|\/)([_.]|testdata\/|vendor\/)/;
const NEVER_BUILT_TAG = /^\/\/\s*(go:build|\+build) (tools|ignore)\s*$/m;
const GOLANGCI_CONFIG = /^\.golangci\.(ya?ml|toml|json)$/;
/** Each does all that gofmt does. */
const STRICTER_FORMATTERS = ["gofumpt", "goimports"];

export function goPackages(project: Project, commands: ToolCommands): Package[] {
  const packageFolders = project.foldersWith(/^go\.mod$/);
  const modules = packageFolders.map((folder) => {
    const text = project.text(folder, "go.mod");
    return { folder, name: /^module\s+"?([^\s"]+)/m.exec(text)?.[1], words: new Set(text.split(/[\s"]+/)) };
  });
  const withCode = foldersWithCode(project);
  const packages = modules.map(({ folder, words }): Package => {
    if (!withCode.has(folder)) return { stack: "go", folder, tools: [], whyNoGates: "the module has no packages" };
    const used = modules.filter((other) =>
      other.folder && other.folder !== folder && other.name && words.has(other.name)
    );
    const tools = toolsFor(project, commands, { folder, packageFolders, reads: GO_FILE });
    return { stack: "go", folder, tools, uses: used.map((other) => other.folder) };
  });
  keepOutermost(project, packages, { ids: ["gofmt", ...STRICTER_FORMATTERS], reads: GO_FILE });
  return packages;
}

/** The modules in which `./...` finds a package. */
function foldersWithCode(project: Project): Set<string> {
  const folders = new Set<string>();
  for (const path of project.files.filter((path) => GO_FILE.test(path))) {
    const folder = ancestry(folderOf(path)).find((above) => project.has(above, "go.mod"));
    if (folder === undefined || folders.has(folder) || NOT_BUILT.test(path.slice(folder.length))) continue;
    if (!NEVER_BUILT_TAG.test(project.text("", path))) folders.add(folder);
  }
  return folders;
}

function toolsFor(project: Project, commands: ToolCommands, query: UsageQuery): Tool[] {
  const { folder } = query;
  const go = project.fromPath("go");
  const toolOf = (id: string): Tool => {
    const usage = commands.usage(id, query);
    const inBin = usage && project.installed(folder, ["bin", ".bin"], id);
    const viaGo = go && usage?.launcher.join(" ") === "go tool" ? ["go", "tool", id] : undefined;
    return { id, usage, program: viaGo ?? (inBin ? [inBin] : project.fromPath(id)) };
  };
  const tools = STRICTER_FORMATTERS.map(toolOf).filter(({ usage }) => usage);
  const [first, second] = tools;
  if (first && second) second.after = [gateId(folder, first.id)];
  if (!tools.some(({ program }) => program)) tools.push(withOldLayoutAllowed(toolOf("gofmt")));
  tools.push({ id: "go-vet", program: go, usage: commands.usage("go-vet", query) });
  const linter = toolOf("golangci-lint");
  const configFolders = project.foldersWith(GOLANGCI_CONFIG);
  if (linter.usage || ancestry(folder).some((above) => configFolders.includes(above))) tools.push(linter);
  tools.push({ id: "go-test", program: go, usage: commands.usage("go-test", { ...query, accepts: runsAllTests }) });
  return tools;
}

/** A project that never runs gofmt may have files that an older Go formatted, and an edit to those should pass. */
function withOldLayoutAllowed(gofmt: Tool): Tool {
  if (gofmt.usage) return gofmt;
  const comment = "Lines that gofmt would change, but for those that the base has too.";
  return { ...gofmt, args: ["-d", "{files}"], settings: { comment, filter_mode: "new" } };
}
