// Takes this machine's paths out of text that is meant for other people.

import { exists } from "../../disk.ts";
import { pathInSomeCheckout } from "../../snapshot/checkout/checkout.ts";

/** An absolute path, or one from `~`, that starts a word or follows a quote, a bracket, `=` or a colon. */
const ABSOLUTE_PATH = /(?<=^|[\s"'`([=,:<>])(?:file:\/\/|~|[A-Za-z]:)?(?:[\\/][^\s"'`()[\],\\/]+){2,}[\\/]?/g;
/** Such a path is the same on every machine, and a finding may well be about one. */
const SYSTEM_PATH = /^\/(etc|usr|dev|proc|sys|bin)\//;

/** Each absolute path becomes its last name. For commands, in which every such word is a path on this machine. */
export function withBareNames(command: string): string {
  return command.replace(ABSOLUTE_PATH, lastName);
}

/**
 * For any text. A path in the worktree at `root`, or in a checkout of it, is given from the root, and any other on this
 * machine by its last name. What only looks like one, such as the route `/api/users`, stays.
 */
export function withoutLocalPaths(text: string, root: string): string {
  const shorten = (path: string) => pathInSomeCheckout(root, path) ?? (isOnThisMachine(path) ? lastName(path) : path);
  // The root goes first, since it may hold a space, which ends any other path.
  const literalRoot = root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const rootAtStartOfPath = new RegExp(`(?<![\\w./-])(?:file://)?${literalRoot}/`, "g");
  return text.replace(rootAtStartOfPath, "").replace(ABSOLUTE_PATH, shorten);
}

function isOnThisMachine(path: string): boolean {
  if (!path.startsWith("/")) return true;
  return !SYSTEM_PATH.test(path) && exists(path.split("/", 3).join("/"));
}

function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? "";
}
