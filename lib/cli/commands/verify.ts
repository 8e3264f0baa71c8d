import { differences } from "../../accept/verdict/content.ts";
import { worktreeFiles } from "../../accept/round/context.ts";
import { verify } from "../../accept/verify.ts";
import { Failure } from "../../failure.ts";
import { listTree, requireCommit } from "../../git/history.ts";
import { shellWord, someOf } from "../../wording.ts";
import { nextHere, VERDICT_EXITS } from "../acceptance.ts";
import { command, toggle } from "../command.ts";
import { JSON_FLAG, openWorkspace, STATE_FLAGS } from "../shared_flags.ts";
import { stateLine } from "../views/acceptance.ts";

export default command({
  brief: "Say whether a PASS covers exactly this content",
  description: "Exit 0: it does. 1: it has a FAIL. 3: the content differs. 4: there is no verdict, or it is BLOCKED.",
  positional: { placeholder: "REV", brief: "A commit (default: the worktree)", maximum: 1 },
  flags: {
    staged: toggle("Check what a commit would take"),
    "scope-only": toggle("Overlook changes outside the charter's scope"),
    ...STATE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, [revision]) {
    if (revision && flags.staged) {
      throw new Failure("usage", "A revision and --staged exclude each other", "Give one of them");
    }
    const workspace = await openWorkspace(session, flags);
    const { repository } = workspace;
    const worktree = revision ? undefined : await worktreeFiles(workspace);
    const files = worktree?.[flags.staged ? "staged" : "files"] ??
      await listTree(repository, await requireCommit(repository, revision!, "The revision"));
    const result = await verify(workspace, files, { scopeOnly: flags["scope-only"] });
    if (worktree && !flags.staged && worktree.split.length > 0) {
      result.warnings.push(
        `The index holds another version of ${
          someOf(worktree.split)
        }. To check what a commit would take, pass --staged`,
      );
    }
    if (result.state !== "PASS" && (revision || flags.staged)) {
      const { files: onDisk } = worktree ?? await worktreeFiles(workspace);
      const left = differences(files, onDisk).map(([path]) => shellWord(path));
      if ((await verify(workspace, onDisk, { scopeOnly: flags["scope-only"] })).state === "PASS") {
        result.next = `The PASS covers the worktree, so ${revision ? "commit" : "stage"} the rest of it: git add -- ${
          left.length > 20 ? ":/" : left.join(" ")
        }`;
      }
    }
    const text = () => [stateLine(result.state, result.reason)];
    session.print(flags, { json: { ...result, next: nextHere(result.next, flags) }, text });
    return VERDICT_EXITS[result.state];
  },
});
