// Where the program starts: it hands the arguments to a hook or a command, and turns any error into a message and an
// exit code.

import { Failure, isSystemPathRefusal, reasonOf } from "../failure.ts";
import { EXIT, nextLine, Session } from "./session.ts";

const READS_THE_WORKTREE = ["snapshot", "gate", "diff", "status", "review", "packet", "findings", "hook"];

/** Runs the program, and returns its exit code. */
export async function main(given: readonly string[]): Promise<number> {
  const session = new Session();
  try {
    const args = withoutLocale(given, session);
    await startStatusEarly(args, session);
    if (args[0] === "hook" && !args.includes("--help")) {
      const { runHook } = await import("./hook.ts");
      await runHook(session, args.slice(1).find((word) => !word.startsWith("-")));
      return EXIT.done;
    }
    const { runApplication } = await import("./application.ts");
    return await runApplication(args, session);
  } catch (error) {
    const { kind, message, hint } = asFailure(error);
    session.activity.finish();
    session.err.lines([["rereview: ", ["red", "error: "], message], nextLine(hint)]);
    if (session.env.REREVIEW_DEBUG && error instanceof Error) session.err.lines(`${error.stack}`.split("\n"));
    if (given.includes("--json")) session.out.json({ error: message, next: hint });
    return EXIT[kind];
  }
}

/** review-fix-loop takes `--locale` before the command. */
function withoutLocale(args: readonly string[], session: Session): string[] {
  const isSeparate = args[0] === "--locale";
  if (!isSeparate && !args[0]?.startsWith("--locale=")) return [...args];
  session.warn(["--locale is ignored: messages are in English"]);
  return args.slice(isSeparate ? 2 : 1);
}

/** `git status` is the slowest step, so it runs while the rest of the program loads. A wrong guess only wastes it. */
async function startStatusEarly(args: readonly string[], session: Session): Promise<void> {
  if (!READS_THE_WORKTREE.includes(args[0] ?? "") || args.includes("--help") || args.includes("-h")) return;
  const repo = args.includes("--repo") ? args[args.lastIndexOf("--repo") + 1] : undefined;
  // The command asks again, and reports any failure after its flags have been checked.
  await session.openRepository(repo).catch(() => {});
}

function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  // Cleaning up after an error can fail too, as on a full disk, and the first error is the one to explain.
  if (error instanceof Error && "suppressed" in error) return asFailure(error.suppressed);
  if (isSystemPathRefusal(error)) {
    return new Failure("usage", `Cannot use that path: ${reasonOf(error)}`, "Name an ordinary file");
  }
  if (error instanceof Deno.errors.NotCapable) {
    return new Failure("usage", reasonOf(error), "Run Deno with --allow-read --allow-write --allow-env --allow-run");
  }
  if (error instanceof Error && error.message.includes("(os error ")) {
    return new Failure("broken", error.message, "Free some space or fix the permissions, then run this again");
  }
  return new Failure(
    "broken",
    `Internal error: ${reasonOf(error)}`,
    "This is a bug; run it again with REREVIEW_DEBUG=1, and report what it prints",
  );
}
