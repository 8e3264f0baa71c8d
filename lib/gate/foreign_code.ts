// A revision that no local branch contains is someone else's code, and a gate's command would run it with the user's
// rights. So those commands run only on the user's word.

import { builtinOf } from "../config/schema.ts";
import { Failure } from "../failure.ts";
import { selectGates } from "../snapshot/gate_selection.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";

export interface GateChoice {
  /** True for `--gates`, and false for `--no-gates`. */
  runGates?: boolean;
  /** Undefined where there is no terminal to ask on. */
  ask?(question: string): boolean;
}

/** Whether the gates may run. `alsoNamed` are gates that run whatever changed. It refuses when nobody can be asked. */
export function mayRunGates(
  { source }: Workspace,
  { config, live }: Observation,
  { runGates, ask }: GateChoice,
  alsoNamed: readonly string[] = [],
): boolean {
  if (runGates !== undefined) return runGates;
  if (source.kind !== "revision" || source.isOnLocalBranch) return true;
  const { gates } = config.values;
  const { planned } = selectGates(gates, live, true);
  const commands = gates.filter((gate) => !builtinOf(gate) && (planned.includes(gate) || alsoNamed.includes(gate.id)));
  if (commands.length === 0) return true;

  const ids = someOf(commands.map(({ id }) => id));
  const situation = `No local branch contains ${
    source.commit.slice(0, 12)
  }, and its code would run with your rights in: ${ids}`;
  if (ask) return ask(`${situation}. Run these gates?`);
  throw new Failure(
    "usage",
    situation,
    "Add --gates to run them. To have it only read, use review with --no-gates",
  );
}
