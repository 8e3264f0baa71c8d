// Writes the job for GitHub Actions or GitLab CI, for `init --ci`. It never replaces a file.

import github from "../../adapters/ci/github.yml" with { type: "text" };
import gitlab from "../../adapters/ci/gitlab.yml" with { type: "text" };
import gitlabPipeline from "../../adapters/ci/gitlab-pipeline.yml" with { type: "text" };
import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import { readText, replaceUsersFile } from "../store/files.ts";
import { commitProgram, type Program, pushProgramCommand } from "./ci_program.ts";
import { leadsOutside } from "./skills.ts";

const JOBS = {
  github: { file: ".github/workflows/rereview.yml", template: github },
  gitlab: { file: ".gitlab/rereview.yml", template: gitlab },
};
export type CiSystem = keyof typeof JOBS;

const GITLAB_PIPELINE = ".gitlab-ci.yml";
const PINNED_COMMIT = /^\s*PROGRAM_COMMIT: *["']?([0-9a-f]+)/m;

/** By lock file. Both jobs have Node, and nothing else can be counted on. */
const INSTALL_COMMANDS = {
  "pnpm-lock.yaml": {
    locked: "corepack enable && pnpm install --frozen-lockfile",
    unlocked: "corepack enable && pnpm install",
  },
  "yarn.lock": {
    locked: "corepack enable && yarn install --frozen-lockfile",
    unlocked: "corepack enable && YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
  },
  "package-lock.json": { locked: "npm ci", unlocked: "npm install" },
};
const NOTHING_TO_INSTALL = ": # Put the commands here that install the gates' tools, if there are any.";

export interface CiJob {
  file: string;
  status: "written" | "kept";
  /** The commit that holds this program. */
  program_commit: string;
  /** What the user has to run before the job can get this program. */
  push: string;
  warnings: string[];
}

export async function installCiJob(repository: Repository, system: CiSystem, program: Program): Promise<CiJob> {
  const { root } = repository;
  const { file, template } = JOBS[system];
  const existing = readIfThere(root, file);
  const pinned = existing && PINNED_COMMIT.exec(existing)?.[1];
  if (existing !== undefined && !pinned) {
    throw new Failure("usage", `${file} exists, and is not rereview's job`, "Rename it, then run this again");
  }
  const pipeline = system === "gitlab" ? readIfThere(root, GITLAB_PIPELINE) : undefined;

  const commit = await commitProgram(repository, program);
  const warnings: string[] = [];
  if (!pinned) {
    const install = await installCommand(repository);
    const job = template.replace("@PROGRAM_COMMIT@", commit).replace("@PERMISSIONS@", program.permissions.join(" "))
      .replace("@INSTALL@", install);
    replaceUsersFile(`${root}/${file}`, job);
  } else if (pinned !== commit) {
    warnings.push(`${file} runs another build of rereview. To run this one, set its PROGRAM_COMMIT to ${commit}`);
  }
  if (pipeline !== undefined) warnings.push(...missingFromPipeline(pipeline));
  else if (system === "gitlab") replaceUsersFile(`${root}/${GITLAB_PIPELINE}`, gitlabPipeline);
  return {
    file,
    status: pinned ? "kept" : "written",
    program_commit: commit,
    push: pushProgramCommand(commit),
    warnings,
  };
}

async function installCommand({ root, git }: Repository): Promise<string> {
  const found = Object.entries(INSTALL_COMMANDS).filter(([lockFile]) => exists(`${root}/${lockFile}`));
  for (const [lockFile, { locked }] of found) {
    // A lock file that git ignores will not be in the job's checkout.
    if (await git.answer(["check-ignore", lockFile]) === null) return locked;
  }
  return found[0]?.[1].unlocked ?? NOTHING_TO_INSTALL;
}

/** What the user has to add to a pipeline of their own. */
function missingFromPipeline(pipeline: string): string[] {
  const { file } = JOBS.gitlab;
  const missing: string[] = [];
  if (!pipeline.includes(file)) {
    missing.push(`The job does not run until you add "- local: ${file}" under "include:" in ${GITLAB_PIPELINE}`);
  }
  if (!/merge_request/i.test(pipeline)) {
    missing.push(
      `GitLab judges a merge request by its own pipeline alone, in which your other jobs may not run. To keep them required, add a rule for $CI_PIPELINE_SOURCE == "merge_request_event" under "workflow:" in ${GITLAB_PIPELINE}, beside rules for your other pipelines`,
    );
  }
  return missing;
}

function readIfThere(root: string, file: string): string | undefined {
  const path = `${root}/${file}`;
  if (leadsOutside(root, path)) {
    throw new Failure("usage", `A link leads ${file} out of the repository`, "Remove the link, then run this again");
  }
  return exists(path) ? readText(path, { what: "CI file", hint: "Rename it, then run this again" }) : undefined;
}
