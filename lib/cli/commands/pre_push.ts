// `rereview pre-push`: what the hook of `init --hook pre-push` runs.

import { thenPublish } from "../../accept/merge/accepted_outcome.ts";
import { checkPush, type VerifiedBranch } from "../../accept/merge/check_push.ts";
import { readRefUpdates } from "../../accept/merge/pushed_branches.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { shellWord } from "../../wording.ts";
import { VERDICT_EXITS } from "../acceptance.ts";
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../common_flags.ts";
import type { Line } from "../terminal.ts";
import { passLines, requirementLines } from "../views/requirement.ts";

const SKIP_HOOK = "git push --no-verify";

export default command({
  brief: "Called by the hook that init --hook pre-push installs",
  description: "It reads git's list of pushed refs on standard input, and verifies each branch. If all pass, it " +
    "publishes their evidence. It exits as verify does.",
  positional: { placeholder: "REMOTE", brief: "The name or URL that is pushed to", maximum: 1 },
  flags: { ...STATE_FLAGS, ...JSON_FLAG },
  async run(session, flags, [remote]) {
    if (!remote || Deno.stdin.isTerminal()) {
      throw new Failure("usage", "This is for git to run, with a remote and its refs", "rereview init --hook pre-push");
    }
    const input = await session.input(LIMITS.hookInputBytes);
    if (input === undefined) throw new Failure("usage", "This push has too many refs to be verified", SKIP_HOOK);
    const updates = readRefUpdates(input);
    const evidence = await openEvidence(await openWorkspace(session, flags));
    const { branches, published, warnings } = await checkPush(evidence, updates, remote);

    const refused = branches.find(({ result }) => result.state !== "PASS");
    const next = refused ? `${stepFor(refused)}. To push without evidence: ${SKIP_HOOK}` : "Nothing is left to do";
    const lines = branches.flatMap(branchLines);
    if (published) lines.push("The evidence is published");
    const json = { branches: branches.map(({ name, result }) => ({ name, ...result })), published, warnings, next };
    if (refused || flags.json) {
      session.print(flags, { json, text: () => lines });
    } else {
      // Git's own output follows, and there is no next step.
      session.warn(warnings);
      session.out.lines(lines);
    }
    return refused ? VERDICT_EXITS[refused.result.state] : EXIT.done;
  },
});

function branchLines({ name, result }: VerifiedBranch): Line[] {
  const details = result.state === "PASS" ? passLines(result) : requirementLines(result);
  return [[["bold", `rereview: ${name}`]], ...details];
}

/** The pushed commit may be neither checked out nor as it is on the disk, so the step names it. */
function stepFor({ revision, result }: VerifiedBranch): string {
  const isOnlyUnread = result.require === "reviewed" && (result.state === "NONE" || result.state === "STALE");
  // The next push publishes by itself.
  if (!isOnlyUnread) return `For ${revision}: ${result.next.replace(thenPublish(""), "; then push again")}`;
  return `Run "rereview review ${shellWord(revision)} --base ${shellWord(result.base.name)}", and push again`;
}
