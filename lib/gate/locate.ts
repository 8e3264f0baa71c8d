// Finds the program that a gate would start, without running it.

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
  const { id, argv: [program = ""] } = gate;
  if (builtinOf(gate)) return { id, program, path: "built in" };
  const cwd = `${repository.root}/${gateFolder(gate)}`.replace(/\/$/, "");
  if (!isFolder(cwd)) {
    const problem = `The cwd of gate ${id}, ${gate.cwd}, is not a folder; fix it in the config`;
    return { id, program, path: null, problem };
  }
  const path = findProgram(program, { cwd, env: gateEnvironment(gate, repository) });
  if (path) return { id, program, path };
  const problem = `Gate ${id} needs "${program}", which was not found; install it, or fix the gate's argv`;
  return { id, program, path: null, problem };
}
