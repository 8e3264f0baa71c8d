import { dirname, resolve } from "pathe";
import domainPrompt from "../../adapters/prompts/domain.md" with { type: "text" };
import genericPrompt from "../../adapters/prompts/generic-review.md" with { type: "text" };
import specPrompt from "../../adapters/prompts/spec.md" with { type: "text" };
import standardsPrompt from "../../adapters/prompts/standards.md" with { type: "text" };
import { matchAny, normalisePath, type PathMatcher } from "../config/glob.ts";
import {
  CONFIG_FILE,
  type LoadedConfig,
  LOCAL_OVERRIDE_FILE,
  PYTHON_CONFIG_FILE,
  readRuleFile,
} from "../config/load.ts";
import { digestValue } from "../digest.ts";
import { inspectPath, pathInside, realPath } from "../disk.ts";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readText } from "../store/files.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

export interface Document {
  name: string;
  text: string;
}

export interface Reviewer {
  id: string;
  /** Its part of the prompt. */
  brief: string;
  requirements: Document[];
  covers: PathMatcher;
  /** A hash of everything that it judges by. A review holds only while this does. */
  basis: string;
}

export interface ReviewerSet {
  /** The first one also answers for findings whose own reviewer has left. */
  reviewers: Reviewer[];
  spec: Document | undefined;
  /** The root-relative files that tell gates and reviewers what to do. */
  ruleSources: string[];
  warnings: string[];
}

/** A review for a caller that brings its own spec and reviewers, and counts its own rounds. */
export interface ReviewerOverrides {
  id: string;
  spec: Document;
  /** A built-in reviewer has no prompt. */
  reviewers: readonly { id: string; prompt?: string }[];
  covers: PathMatcher;
}

export const BUILT_IN_REVIEWERS = ["code-review:standards", "code-review:spec", "generic-review"] as const;

export interface PanelRequest {
  root: string;
  config: LoadedConfig;
  paths: readonly string[];
  /** Absolute. */
  specPath: string | null;
  isTarget: boolean;
  commission?: ReviewerOverrides;
}

export async function assemblePanel(
  { root, config, paths, specPath, isTarget, commission }: PanelRequest,
): Promise<ReviewerSet> {
  const warnings: string[] = [];
  const ruleFiles = config.values.rule_files.map((name) => ({ name, text: readRuleFile(root, name) }));
  const candidates = withImports(root, instructionCandidates(paths));
  const instructions = candidates.flatMap((name) => {
    const real = realPath(`${root}/${name}`);
    if (!real || !inspectPath(real)?.isFile) return [];
    if (pathInside(root, real)) return [readDocument(real, { name, what: "instruction file" })];
    warnings.push(`${name} links to a file outside the repository, so no reviewer is given it`);
    return [];
  });
  const adopted = config.values.rules.map(({ id, text, paths }) =>
    `- ${id}${paths ? ` (in ${paths.join(", ")})` : ""}: ${text}`
  ).join("\n");
  const standards = [...ruleFiles, ...instructions, ...adopted ? [{ name: "adopted rules", text: adopted }] : []]
    .filter(({ text }, at, all) => all.findIndex((other) => other.text === text) === at);
  const spec = specPath === null
    ? commission?.spec
    : readDocument(specPath, { name: pathInside(root, specPath) ?? specPath, what: "spec" });
  if (spec && !spec.text.trim()) {
    throw new Failure("usage", `The spec ${spec.name} is empty`, "Write the requirements in it, or run with --no-spec");
  }

  const specs = spec ? [spec] : [];
  const known: Record<string, Pick<Reviewer, "brief" | "requirements">> = {
    "code-review:standards": { brief: standardsPrompt, requirements: standards },
    "code-review:spec": { brief: specPrompt, requirements: specs },
    "generic-review": { brief: genericPrompt, requirements: [...specs, ...standards] },
  };
  const usual = isTarget ? ["generic-review"] : ["code-review:standards", ...spec ? ["code-review:spec"] : []];
  const covers = commission?.covers ?? (() => true);
  const builtIn = (commission?.reviewers ?? usual.map((id) => ({ id, prompt: undefined }))).map(({ id, prompt }) =>
    prompt === undefined
      ? { id, ...known[id]!, covers }
      : { id: `reviewer:${id}`, brief: domainPrompt, requirements: [{ name: id, text: prompt }, ...specs], covers }
  );
  const promptFiles = config.values.reviewers.map(({ prompt }) => normalisePath(prompt));
  const domain = config.values.reviewers.map(({ id, when_paths }, index) => ({
    id: `reviewer:${id}`,
    brief: domainPrompt,
    requirements: [
      readDocument(`${root}/${promptFiles[index]}`, {
        name: promptFiles[index]!,
        what: `prompt of the reviewer ${id},`,
      }),
    ],
    covers: both(covers, matchAny(when_paths ?? ["**"])),
  }));
  const reviewers = await Promise.all([...builtIn, ...domain].map(async (reviewer) => {
    const texts = [...reviewer.requirements, ...standards].map(({ text }) => text);
    return { ...reviewer, basis: await digestValue([reviewer.brief, texts, config.hash]) };
  }));
  const configFiles = [
    CONFIG_FILE,
    PYTHON_CONFIG_FILE,
    LOCAL_OVERRIDE_FILE,
    ...config.path ? [pathInside(root, config.path) ?? []].flat() : [],
  ];
  const specFile = specPath && pathInside(root, specPath);
  const ruleSources = [
    ...configFiles,
    ...config.values.rule_files,
    ...candidates,
    ...promptFiles,
    ...specFile ? [specFile] : [],
  ];
  return { reviewers, spec, ruleSources: [...new Set(ruleSources)], warnings };
}

function both(first: PathMatcher, second: PathMatcher): PathMatcher {
  return (path) => first(path) && second(path);
}

/** At the root, and in every folder on the way to a changed file. */
function instructionCandidates(paths: readonly string[]): string[] {
  const folders = new Set([""]);
  for (const path of paths) {
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      folders.add(path.slice(0, slash + 1));
    }
  }
  return [...folders].sort().flatMap((folder) => INSTRUCTION_FILES.map((name) => folder + name));
}

/** Claude Code reads `@docs/style.md` in an instruction file as that file's text. */
function withImports(root: string, names: readonly string[]): string[] {
  const all = new Set(names);
  for (const name of all) {
    const real = realPath(`${root}/${name}`);
    if (!real || !pathInside(root, real) || !inspectPath(real)?.isFile) continue;
    const prose = readDocument(real, { name, what: "instruction file" }).text.replace(/```[^]*?```|`[^`\n]*`/g, "");
    for (const [, target] of prose.matchAll(/(?:^|\s)@([^\s~/]\S*\.(?:md|txt))\b/gi)) {
      const imported = pathInside(root, resolve(root, dirname(name), target!));
      if (imported) all.add(imported);
    }
  }
  return [...all];
}

function readDocument(path: string, { name, what }: { name: string; what: string }): Document {
  const hint = what === "spec"
    ? "Name another with --spec, or run: rereview review --no-spec"
    : "Mend the file, or its path in the config";
  return { name, text: readText(path, { what, hint, maxBytes: LIMITS.ruleFileBytes }).replace(/\r\n?/g, "\n") };
}
