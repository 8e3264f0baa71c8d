// Chooses the reviewers of a subject, and gives each its brief, its requirements and the files that it covers.

import domainPrompt from "../../adapters/prompts/domain.md" with { type: "text" };
import genericPrompt from "../../adapters/prompts/generic-review.md" with { type: "text" };
import specPrompt from "../../adapters/prompts/spec.md" with { type: "text" };
import standardsPrompt from "../../adapters/prompts/standards.md" with { type: "text" };
import { definitionsOf } from "../config/definitions.ts";
import { matchAny, normalisePath, type PathMatcher } from "../config/glob.ts";
import { CONFIG_FILE, type LoadedConfig, LOCAL_OVERRIDE_FILE, PYTHON_CONFIG_FILE } from "../config/load.ts";
import { digestValue } from "../digest.ts";
import { pathInside } from "../disk.ts";
import type { ReviewerPolicy } from "../evidence/evidence.ts";
import { Failure } from "../failure.ts";
import { readDocument, readStandards, type RuleDocument } from "./rule_documents.ts";

const STANDARDS_REVIEWER = "code-review:standards";
export const SPEC_REVIEWER = "code-review:spec";
const GENERIC_REVIEWER = "generic-review";
export const BUILT_IN_REVIEWERS = [STANDARDS_REVIEWER, SPEC_REVIEWER, GENERIC_REVIEWER] as const;
/** Starts the id of a reviewer that the config or a profile brings. */
export const OWN_REVIEWER_PREFIX = "reviewer:";

export interface Reviewer extends ReviewerPolicy {
  /** Its part of the prompt. */
  brief: string;
  requirements: RuleDocument[];
}

export interface ReviewerSet {
  reviewers: Reviewer[];
  spec: RuleDocument | undefined;
  /** The root-relative files that tell gates and reviewers what to do. */
  ruleSources: string[];
  warnings: string[];
}

/** For a caller that brings its own spec and reviewers, as an acceptance does. */
export interface ReviewerOverrides {
  /** Goes into each reviewer's basis, so that no reading from elsewhere counts for this caller. */
  id: string;
  spec: RuleDocument;
  /** A built-in reviewer has no prompt. */
  reviewers: readonly { id: string; prompt?: string }[];
  covers: PathMatcher;
}

export interface ReviewerRequest {
  root: string;
  config: LoadedConfig;
  paths: readonly string[];
  /** Absolute. */
  specPath: string | null;
  isTarget: boolean;
  overrides?: ReviewerOverrides;
}

export async function chooseReviewers(request: ReviewerRequest): Promise<ReviewerSet> {
  const { root, config, paths, specPath, overrides } = request;
  const { documents: standards, instructionPaths, warnings } = readStandards(root, config, paths);
  const specFile = specPath === null ? undefined : pathInside(root, specPath);
  const spec = specPath === null
    ? overrides?.spec
    : readDocument(specPath, { name: specFile ?? specPath, what: "spec" });
  if (spec && !spec.text.trim()) {
    throw new Failure("usage", `The spec ${spec.name} is empty`, "Write the requirements in it, or run with --no-spec");
  }

  const covers = overrides?.covers ?? (() => true);
  const specs = spec ? [spec] : [];
  const chosen = (overrides?.reviewers ?? usualReviewers(request.isTarget, spec)).map((reviewer) => ({
    ...briefOf(reviewer, { standards, specs }),
    covers,
  }));
  const promptFiles: string[] = [];
  for (const { id, prompt, when_paths } of config.values.reviewers) {
    const name = normalisePath(prompt);
    const isSelected = matchAny(when_paths ?? ["**"]);
    promptFiles.push(name);
    chosen.push({
      id: OWN_REVIEWER_PREFIX + id,
      brief: domainPrompt,
      requirements: [readDocument(`${root}/${name}`, { name, what: `prompt of the reviewer ${id},` })],
      covers: (path) => covers(path) && isSelected(path),
    });
  }

  const textOf = (name: string) => readDocument(`${root}/${name}`, { name, what: "rule file" }).text;
  const judgedUnder = {
    definitions: await definitionsOf(config, textOf),
    local_override: config.provenance.local_override_applied,
  };
  const reviewers = await Promise.all(chosen.map(async (reviewer) => {
    const texts = [...reviewer.requirements, ...standards].map(({ text }) => text);
    const basis = await digestValue([reviewer.brief, texts, config.hash]);
    return { ...reviewer, judgedUnder, basis: overrides ? basisUnder(overrides.id, basis) : basis };
  }));
  const ruleSources = [
    CONFIG_FILE,
    PYTHON_CONFIG_FILE,
    LOCAL_OVERRIDE_FILE,
    config.path && pathInside(root, config.path),
    ...config.values.rule_files,
    ...instructionPaths,
    ...promptFiles,
    specFile,
  ].flatMap((path) => path || []);
  return { reviewers, spec, ruleSources: [...new Set(ruleSources)], warnings };
}

function basisUnder(acceptanceId: string, basis: string): string {
  return `${acceptanceId} ${basis}`;
}

function usualReviewers(isTarget: boolean, spec: RuleDocument | undefined): ReviewerOverrides["reviewers"] {
  if (isTarget) return [{ id: GENERIC_REVIEWER }];
  return spec ? [{ id: STANDARDS_REVIEWER }, { id: SPEC_REVIEWER }] : [{ id: STANDARDS_REVIEWER }];
}

function briefOf(
  { id, prompt }: ReviewerOverrides["reviewers"][number],
  { standards, specs }: { standards: RuleDocument[]; specs: RuleDocument[] },
): Pick<Reviewer, "id" | "brief" | "requirements" | "judgesWhole"> {
  if (prompt !== undefined) {
    return { id: OWN_REVIEWER_PREFIX + id, brief: domainPrompt, requirements: [{ name: id, text: prompt }, ...specs] };
  }
  if (id === STANDARDS_REVIEWER) return { id, brief: standardsPrompt, requirements: standards };
  if (id === SPEC_REVIEWER) return { id, brief: specPrompt, requirements: specs, judgesWhole: true };
  return { id, brief: genericPrompt, requirements: [...specs, ...standards] };
}
