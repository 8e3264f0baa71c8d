// What Python's tools need around a gate's command: the programs of their environment, and a cache that git ignores.

import { dirname, resolve } from "pathe";
import type { Gate } from "../config/schema.ts";
import { exists, inspectPath } from "../disk.ts";
import { type Environment, findProgram, ON_WINDOWS } from "../process/find_program.ts";

/** A program such as `.venv/bin/pytest` gets its folder first on the PATH, as activating the environment would do. */
export function withVirtualEnvironment(gate: Gate, cwd: string, env: Environment): Environment {
  const [program = ""] = gate.argv;
  const name = ON_WINDOWS && env.Path !== undefined ? "Path" : "PATH";
  if (!/[/\\]/.test(program) || name in gate.env) return env;
  const bin = dirname(resolve(cwd, findProgram(program, { cwd, env }) ?? program));
  if (!exists(`${dirname(bin)}/pyvenv.cfg`)) return env;
  return { ...env, [name]: [bin, env[name]].filter(Boolean).join(ON_WINDOWS ? ";" : ":") };
}

/**
 * mypy has git ignore its cache only as it ends, so a run that is stopped would leave the cache as part of the change.
 * On disposal, this does so for a cache that has appeared in `cwd` meanwhile.
 */
export function ignoreNewMypyCache(cwd: string): Disposable {
  const cache = `${cwd}/.mypy_cache`;
  const wasThere = exists(cache);
  return {
    [Symbol.dispose]() {
      if (wasThere || !inspectPath(cache)?.isDirectory) return;
      try {
        Deno.writeTextFileSync(`${cache}/.gitignore`, "*\n", { createNew: true });
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      }
    },
  };
}
