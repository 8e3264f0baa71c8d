import { builtinOf, type Gate } from "../config/schema.ts";
import { isFolder } from "../disk.ts";
import type { Repository } from "../git/repository.ts";
import { findProgram } from "../process/find_program.ts";
import { gateEnvironment, gateFolder } from "./command_line.ts";

export interface GateProgram {
  id: string;
  program: string;
  /** Null when it was not found. */
  path: string | null;
  problem?: string;
}

/** Finds a gate's program exactly as running the gate would. */
export function locateProgram(gate: Gate, repository: Repository): GateProgram {
  const named = { id: gate.id, program: gate.argv[0]! };
  if (builtinOf(gate)) return { ...named, path: "built in" };
  const cwd = `${repository.root}/${gateFolder(gate)}`.replace(/\/$/, "");
  if (!isFolder(cwd)) {
    return {
      ...named,
      path: null,
      problem: `The cwd of gate ${gate.id}, ${gate.cwd}, is not a folder; mend it in the config`,
    };
  }
  const path = findProgram(named.program, { cwd, env: gateEnvironment(gate, repository) });
  if (path) return { ...named, path };
  return {
    ...named,
    path: null,
    problem: `Gate ${gate.id} needs "${named.program}", which was not found; install it, or mend the gate's argv`,
  };
}
