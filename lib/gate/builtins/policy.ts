import { matchAny } from "../../config/glob.ts";
import type { Gate } from "../../config/schema.ts";
import { changesIn } from "../../snapshot/live_change.ts";
import type { GateContext } from "../context.ts";
import type { Reported } from "../parsers/parser.ts";

export function checkPolicy(gate: Gate, { live, finalPass }: GateContext): Reported[] {
  const policy = gate.policy!;
  const changes = changesIn(live, gate.scope);
  const changed = changes.map(({ path }) => path);
  // In the scope `all`, a file that is staged but gone from the disk would still be committed.
  const added = changes.filter(({ path, from, to }) => !from && (to || live.paths.get(path)?.index)).map(({ path }) =>
    path
  );
  const problem = (rule: keyof typeof policy, message: string, file?: string): Reported => ({
    severity: "error",
    rule,
    message,
    file,
  });
  return [
    ...policy.require_changed_paths.filter((glob) => !changed.some(matchAny([glob])))
      .map((glob) => problem("require_changed_paths", `The change must touch a file that matches ${glob}`)),
    ...policy.forbid_changed_paths.flatMap((glob) =>
      changed.filter(matchAny([glob])).map((path) =>
        problem("forbid_changed_paths", `Files that match ${glob} must not change`, path)
      )
    ),
    ...policy.forbid_added_paths.flatMap((glob) =>
      added.filter(matchAny([glob])).map((path) =>
        problem(
          "forbid_added_paths",
          `Files that match ${glob} must not be added; delete it, or list it in .gitignore`,
          path,
        )
      )
    ),
    ...policy.require_final_pass && !finalPass
      ? [problem("require_final_pass", "This must be a final pass; add --final-pass")]
      : [],
  ];
}
