// Takes this machine's paths out of text that is meant for other people.

/** An absolute path, or one from `~`, that starts a word or follows a quote, a bracket or `=`. */
const ABSOLUTE_PATH = /(?<=^|[\s"'`([=,])(?:file:\/\/|~|[A-Za-z]:)?(?:[\\/][^\s"'`()[\],\\/]+){2,}[\\/]?/g;

/** Each absolute path becomes its last name. For commands, in which every such word is a path on this machine. */
export function withBareNames(command: string): string {
  return command.replace(ABSOLUTE_PATH, (path) => path.split(/[\\/]/).findLast(Boolean) ?? "");
}
