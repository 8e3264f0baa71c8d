// Turns the name given to `--mode` into the mode's scopes and limits.

import { Failure } from "../failure.ts";
import { type Scope, SCOPES } from "../store/formats/content.ts";
import { chooseFrom } from "../wording.ts";
import type { Config, ModeDefinition } from "./schema.ts";

/** The mode of a command that is given no `--mode`. */
export const DEFAULT_MODE = "default";

export interface Mode extends Omit<ModeDefinition, "scope"> {
  id: string;
  scopes: readonly Scope[];
}

export function resolveMode(config: Config, id: string = DEFAULT_MODE): Mode {
  const defined = Object.hasOwn(config.modes, id) ? config.modes[id] : undefined;
  if (!defined && id !== DEFAULT_MODE) {
    const hint = `${chooseFrom(id, [...Object.keys(config.modes), DEFAULT_MODE])} (set with --mode)`;
    throw new Failure("usage", `Unknown mode "${id}"`, hint);
  }
  const { scope, ...rest } = defined ?? { scope: ["all"] };
  return { ...rest, id, scopes: SCOPES.filter((name) => scope.includes(name) || scope.includes("all")) };
}
