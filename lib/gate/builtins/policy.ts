// The built-in `policy` gate: rules on which paths a change must, or must not, touch.

import { matchAny } from "../../config/glob.ts";
import type { Gate } from "../../config/schema.ts";
import { changesIn } from "../../snapshot/live_change.ts";
import type { GateContext } from "../context.ts";
import type { Reported } from "../parsers/parser.ts";

export function checkPolicy(gate: Gate, { live, finalPass }: GateContext): Reported[] {
  const { policy } = gate;
  if (!policy) throw new Error(`The gate ${gate.id} passed validation with no policy`);
  const changes = changesIn(live, gate.scope);
  const changed = changes.map(({ path }) => path);
  // In the scope `all`, a file that is staged but gone from the disk would still be committed.
  const added = changes
    .filter(({ path, from, to }) => !from && (to || live.paths.get(path)?.index))
    .map(({ path }) => path);

  const found: Reported[] = [];
  const report = (rule: keyof typeof policy, message: string, file?: string): void => {
    found.push({ severity: "error", rule, message, file });
  };
  for (const glob of policy.require_changed_paths) {
    if (changed.some(matchAny([glob]))) continue;
    report(
      "require_changed_paths",
      `The change must touch a file that matches ${glob}; edit one, or change the gate's policy`,
    );
  }
  for (const glob of policy.forbid_changed_paths) {
    const message = `Files that match ${glob} must not change; undo the edit, or change the gate's policy`;
    for (const path of changed.filter(matchAny([glob]))) report("forbid_changed_paths", message, path);
  }
  for (const glob of policy.forbid_added_paths) {
    const message = `Files that match ${glob} must not be added; delete it, or list it in .gitignore`;
    for (const path of added.filter(matchAny([glob]))) report("forbid_added_paths", message, path);
  }
  if (policy.require_final_pass && !finalPass) {
    report("require_final_pass", "This must be a final pass; add --final-pass");
  }
  return found;
}
