// Stands in for the runners of GitHub Actions and GitLab CI: it reads the job that `init --ci` wrote, gives it the
// checkout and the variables that the real runner would, and runs its own steps.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { load } from "js-yaml";

let runs = 0;

/** A fresh machine with a checkout of one commit and none of its history. It has no rereview and no git identity. */
function machineWith(remote, commit) {
  const { box } = remote;
  const machine = box.at(`runner-${++runs}`);
  machine.write({ "home/.keep": "", "temp/.keep": "", "checkout/.keep": "" }).write({ "checkout/.keep": null });
  const env = {
    PATH: `${box.folder}/runner-bin:${Deno.env.get("PATH")}`,
    HOME: machine.path("home"),
    TMPDIR: machine.path("temp"),
    REREVIEW_AGENT: "",
    CI: "true",
    ...box.runnerEnv,
  };
  const checkout = machine.sub("checkout").with({ env });
  checkout.sh(`git init -q; git remote add origin 'file://${remote.root}'
    git fetch -q --no-tags --depth=1 origin ${commit}; git checkout -q --detach FETCH_HEAD`);
  return { machine, checkout, env };
}

/** The jobs use only the operators that JavaScript shares with GitHub's expressions. */
function evaluate(expression, github) {
  const script = expression.replace(/^\$\{\{(.*)\}\}$/, "$1").replace(
    /github(\.\w+)+/g,
    (path) => path.replaceAll(".", "?."),
  );
  return new Function("github", "cancelled", `return ${script}`)(github, () => false) ?? "";
}

/** `github` is the event's context. Returns the names of the steps that failed, the log and the summary. */
export function runGithubJob(remote, { commit, github }) {
  const { machine, checkout, env } = machineWith(remote, commit);
  const workflow = load(checkout.read(".github/workflows/rereview.yml"));
  const trigger = workflow.on[github.event_name];
  assert.ok(trigger === null || trigger.types.includes(github.event.action), "the event starts no run");
  const [job] = Object.values(workflow.jobs);
  const files = { GITHUB_ENV: "env", GITHUB_PATH: "path", GITHUB_STEP_SUMMARY: "summary" };
  for (const [variable, name] of Object.entries(files)) env[variable] = machine.write({ [name]: "" }).path(name);
  Object.assign(env, { GITHUB_ACTIONS: "true", GITHUB_BASE_REF: github.base_ref, RUNNER_TEMP: env.TMPDIR }, job.env);

  const failed = [];
  let log = "";
  for (const step of job.steps) {
    if (step.uses) {
      assert.match(step.uses, /^actions\/checkout@/);
      continue;
    }
    assert.doesNotMatch(step.run, /\$\{\{/, "a name that is pasted into a script can run as code");
    const condition = step.if ?? "true";
    if ((failed.length > 0 && !condition.includes("cancelled()")) || !evaluate(condition, github)) continue;
    const linesOf = (name) => machine.read(name).split("\n").filter(Boolean);
    const stepEnv = Object.fromEntries([
      ...Object.entries(env),
      ...linesOf("env").map((line) => /^(\w+)=(.*)$/.exec(line).slice(1)),
      ["PATH", [...linesOf("path"), env.PATH].join(":")],
      ...Object.entries(step.env ?? {}).map(([name, value]) => [name, String(evaluate(value, github))]),
    ]);
    const { code, stdout, stderr } = checkout.with({ env: stepEnv })
      .exec(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.run]);
    log += stdout + stderr;
    if (code !== 0) failed.push(step.name);
  }
  return { passed: failed.length === 0, failed, log, summary: machine.read("summary") };
}

/** `variables` are GitLab's predefined ones, and any that a maintainer has set. */
export function runGitlabJob(remote, { commit, variables }) {
  const { checkout, env } = machineWith(remote, commit);
  const [{ local }] = load(checkout.read(".gitlab-ci.yml")).include;
  const { script, variables: own, artifacts } = load(checkout.read(local)).rereview;
  const { code, stdout, stderr } = checkout.with({ env: { ...env, ...own, ...variables, CI_COMMIT_SHA: commit } })
    .exec(["bash", "-eo", "pipefail", "-c", script.join("\n")]);
  const artifact = (name) => existsSync(checkout.path(name)) ? checkout.read(name) : "";
  return {
    passed: code === 0,
    log: stdout + stderr,
    summary: artifact(artifacts.paths[0]),
    report: artifact(artifacts.reports.codequality),
  };
}
