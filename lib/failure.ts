// The error for everything that is expected to go wrong. The command line prints it with its hint and no stack trace.

/**
 * `invalid`: a file is not what it must be. `usage`: wrong flags or config. `stale`: the content moved. `broken`: git, a
 * tool or the disk failed.
 */
export type FailureKind = "invalid" | "usage" | "stale" | "broken";

/** An expected refusal. It always carries the step that gets the user out. */
export class Failure extends Error {
  constructor(readonly kind: FailureKind, message: string, readonly hint: string) {
    super(message);
  }
}

/** Deno keeps `/dev`, `/proc` and `/sys` for programs that have every permission. */
export function isSystemPathRefusal(error: unknown): boolean {
  return error instanceof Deno.errors.NotCapable && error.message.startsWith("Requires all access");
}

/** The first line of an error's message, without the system call that Deno appends. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (isSystemPathRefusal(error)) return "it is a system path, which Deno does not open";
  return message.replace(/ \(os error \d+\).*/s, "").split("\n", 1)[0] ?? message;
}

/** An expected refusal and its hint, for a list of warnings. Any other error is thrown on. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Failure)) throw error;
  return `${error.message}. ${error.hint}`;
}
