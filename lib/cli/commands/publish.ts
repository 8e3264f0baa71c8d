// `rereview publish`: shares the evidence for a change, so that `verify --require` can find it in another clone.

import { changeToMerge } from "../../accept/merge/change.ts";
import { publishChanges } from "../../accept/merge/publish_changes.ts";
import { verifyChange } from "../../accept/merge/verify_change.ts";
import { worktreeFiles } from "../../accept/verdict/content.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { describeFailure, Failure } from "../../failure.ts";
import { requireCommit } from "../../git/history.ts";
import { NOTES_REF } from "../../git/notes.ts";
import { usualPushRemote } from "../../git/notes_remote.ts";
import { Redactor } from "../../store/redaction.ts";
import { someOf } from "../../wording.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, openWorkspace, refuseBoth, STATE_FLAGS } from "../common_flags.ts";

export default command({
  brief: "Share the evidence for a change as a git note",
  description:
    `It fetches, merges and pushes ${NOTES_REF}. With an SSH signing key in git's config, it signs the note.`,
  positional: { placeholder: "REV", brief: "A commit (default: HEAD and the worktree)", maximum: 1 },
  flags: {
    base: text("REV", "The branch that it will merge into (default: the default branch)"),
    remote: text("NAME", "Where to push (default: where the branch is pushed)"),
    "no-push": toggle("Write the note, and leave the remote alone"),
    ...STATE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, [revision]) {
    refuseBoth(flags, "remote", "no-push");
    const evidence = await openEvidence(await openWorkspace(session, flags));
    const { workspace } = evidence;
    const { repository } = workspace;
    const remote = flags["no-push"] ? null : flags.remote ?? await usualPushRemote(repository);
    if (remote === undefined) {
      throw new Failure(
        "usage",
        "There is no remote to push to",
        "Name one with --remote, or run: rereview publish --no-push",
      );
    }
    const request = { commit: await requireCommit(repository, revision ?? "HEAD", "The revision"), base: flags.base };
    const committed = await changeToMerge(workspace, request);
    const worktree = revision ? undefined : await worktreeFiles(workspace);
    const newest = worktree?.isCommitted === false
      ? await changeToMerge(workspace, { ...request, files: worktree.files })
      : committed;
    const { signed } = await publishChanges(evidence, [...new Set([committed, newest])], { remote });

    // Evidence that will not be enough is published all the same, but nobody should have to wait for CI to learn that.
    const warnings = [...evidence.warnings];
    let next = remote === null ? "rereview publish" : "Push the branch, if you have not yet";
    try {
      const verified = await verifyChange(evidence, newest, { trustChange: true });
      if (verified.policy_edits.length > 0) {
        warnings.push(`It edits the policy, so in CI a maintainer has to trust it: ${someOf(verified.policy_edits)}`);
      }
      if (verified.signed_by !== null && !signed) {
        warnings.push(`The note is not signed, so ${newest.baseName} counts neither its readings nor its findings`);
      }
      if (verified.state !== "PASS") {
        warnings.push(`It is not yet ${verified.require} as ${newest.baseName} requires. ${verified.reason}`);
        next = verified.next;
      }
    } catch (error) {
      warnings.push(describeFailure(error));
    }
    // A remote may be a URL with a password in it.
    const pushedTo = remote && new Redactor().text(remote);
    const where = pushedTo === null ? `in ${NOTES_REF}, and not pushed` : `pushed to ${pushedTo}`;
    const reason = `The evidence for the change since ${newest.baseName} is ${signed ? "signed and " : ""}${where}`;
    session.print(flags, {
      json: { reason, ref: NOTES_REF, pushed: remote !== null, remote: pushedTo, signed, warnings, next },
      text: () => [reason],
    });
    return EXIT.done;
  },
});
