// `rereview init --hook` and `--ci`: switches on the checks before a push and before a merge.

import { pathInside } from "../../disk.ts";
import { ownBundle } from "../../install/ci_program.ts";
import type { Repository } from "../../git/repository.ts";
import { choice, type Values } from "../command.ts";
import { PERMISSIONS } from "../permissions.ts";
import { selfCommand } from "../self.ts";
import type { Session } from "../session.ts";
import { VERSION } from "../version.ts";

export const MERGE_CHECK_FLAGS = {
  hook: choice(["pre-push"], "Also verify and publish each branch that you push; an existing config is kept"),
  ci: choice(["github", "gitlab"], "Also write a job that requires a review and runs the gates; no file is replaced"),
};

export interface MergeChecks {
  json: Record<string, unknown>;
  lines: string[];
  warnings: string[];
  /** Undefined when neither flag was given. */
  next: string | undefined;
}

export async function installMergeChecks(
  session: Session,
  repository: Repository,
  flags: Values<typeof MERGE_CHECK_FLAGS>,
): Promise<MergeChecks> {
  const checks: MergeChecks = { json: {}, lines: [], warnings: [], next: undefined };
  if (flags.hook) {
    const { installPushHook } = await import("../../install/push_hook.ts");
    const { hook, warnings } = await installPushHook(session.requireHome(), repository, selfCommand());
    checks.json.hook = hook;
    if (hook) checks.lines.push(`Pushes are verified by ${pathInside(repository.root, hook) ?? hook}`);
    checks.warnings.push(...warnings);
    checks.next = "Before you push a branch, run: rereview review";
  }
  if (flags.ci) {
    const { installCiJob } = await import("../../install/ci_job.ts");
    const program = { bundle: await ownBundle(session.env), version: VERSION, permissions: PERMISSIONS };
    const { warnings, ...job } = await installCiJob(repository, flags.ci, program);
    checks.json.ci = job;
    checks.lines.push(`${job.status === "kept" ? "Kept" : "Wrote"} ${job.file}`);
    checks.warnings.push(...warnings);
    checks.next =
      `See that ${job.file} installs what your gates need, and commit it. To give the job this program, run: ${job.push}`;
  }
  return checks;
}
