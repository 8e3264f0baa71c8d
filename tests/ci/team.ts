// A team's repository with a bare remote, and the pull requests that its people open.

import assert from "node:assert/strict";
import { honest, scriptedAgent } from "../support/scripted_agent.ts";
import { runGithubJob, runGitlabJob } from "./runners.ts";

export const GATES = [
  { id: "style", argv: ["__builtin__:whitespace"] },
  { id: "tests", argv: ["sh", "-c", "! grep -r broken src"], trusted: true, allow_in_ci: true },
];

/** Returns a clone whose `main` is on the remote `origin.git`. Its reviewer reports each line with BUG and a digit. */
export function teamRepository(box, files = {}) {
  box.env.REREVIEW_AGENT = scriptedAgent(box, honest).path;
  const repo = box.repo({ "src/a.js": "one\n", "rereview.jsonc": { version: 1, gates: GATES }, ...files });
  repo.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin main");
  return repo;
}

/** Does what `init --ci` says to do. */
export function switchOn(repo, system) {
  const { ci } = repo.json(0, "init", "--ci", system);
  repo.commit();
  repo.sh(`${ci.push} --quiet; git push -q origin main`);
}

/** Gives runners an `npm` that installs the Deno which runs these tests, so that no registry is needed. */
export function useLocalDeno(box) {
  const npm = `#!/bin/sh
[ "$1" = install ] || PATH='${Deno.env.get("PATH")}' exec npm "$@"
mkdir -p node_modules/.bin; ln -s '${box.deno}' node_modules/.bin/deno\n`;
  box.at("runner-bin").write({ npm }).sh("chmod +x npm");
}

/** Makes the commit that the host would: `head` merged into the present tip of `main`. */
function testMerge(box, source, head) {
  const host = box.at("host").write({ ".keep": "" });
  host.sh(`git init -q; git fetch -q '${source.root}' ${head}; git fetch -q ../origin.git main
    git checkout -q --detach FETCH_HEAD; git merge -q --no-ff --no-edit ${head}
    git push -qf ../origin.git HEAD:refs/pull/1/merge ${head}:refs/pull/1/head`);
  return host.git("rev-parse", "HEAD");
}

/**
 * Runs the job for a pull request of the commit `head`, which is in the bare repository `from`. `kind` is "merge" for a
 * test merge, "head" for the commit itself, or "queue". `trusted` is the commit that a maintainer has trusted.
 */
export function runJob(box, system, { head, from = "origin.git", kind = "merge", trusted }) {
  const [origin, source] = [box.at("origin.git"), box.at(from)];
  const merge = testMerge(box, source, head);
  const commit = kind === "head" ? head : merge;
  if (system === "gitlab") {
    const urlOf = ({ root }) => `file://${root.replace(/\.git$/, "")}`;
    const variables = {
      CI_JOB_TOKEN: "token",
      CI_MERGE_REQUEST_PROJECT_URL: urlOf(origin),
      CI_MERGE_REQUEST_SOURCE_PROJECT_URL: urlOf(source),
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: kind === "head" ? "" : head,
      TRUST_CHANGE: trusted ?? "",
    };
    // A fork's own pipeline is the only one without a merged result here, and it runs in the fork.
    return runGitlabJob(kind === "head" ? source : origin, { commit, variables });
  }
  const common = { token: "token", repository: "origin.git" };
  if (kind === "queue") {
    const event = { action: "checks_requested", merge_group: { base_ref: "refs/heads/main" } };
    return runGithubJob(origin, { commit, github: { ...common, event_name: "merge_group", base_ref: "", event } });
  }
  const event = {
    ...trusted === head ? { action: "labeled", label: { name: "trust-change" } } : { action: "synchronize" },
    pull_request: {
      head: { sha: head, repo: { full_name: from, clone_url: `file://${source.root}` } },
      labels: trusted ? [{ name: "trust-change" }] : [],
    },
  };
  return runGithubJob(origin, { commit, github: { ...common, event_name: "pull_request", base_ref: "main", event } });
}

export function assertPassed({ passed, log }, expected = true) {
  assert.equal(passed, expected, log);
}

/** Runs `git push`, checks whether it went through, and returns what it printed. */
export function assertPush(repo, goesThrough, ...args) {
  const { code, stdout, stderr } = repo.exec(["git", "push", ...args]);
  assert.equal(code === 0, goesThrough, `git push ${args.join(" ")}\n${stdout}${stderr}`);
  assert.doesNotMatch(stderr, /Internal error/);
  return stdout + stderr;
}
