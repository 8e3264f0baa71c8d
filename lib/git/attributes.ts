import { joinFields, splitFields } from "./names.ts";
import type { Repository } from "./repository.ts";

/** For each path, the values of `names` in order: `set`, `unset`, `unspecified` or the value. */
export async function readAttributes(
  { git }: Repository,
  paths: readonly string[],
  names: readonly string[],
): Promise<Map<string, string[]>> {
  if (paths.length === 0) return new Map();
  const fields = splitFields(await git.text(["check-attr", "-z", "--stdin", ...names], { stdin: joinFields(paths) }));
  return new Map(
    paths.map((path, row) => [path, names.map((_, column) => fields[(row * names.length + column) * 3 + 2]!)]),
  );
}
