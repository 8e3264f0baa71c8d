// Runs a gate in a checkout of the base, or recalls what it reported there.

import type { Gate } from "../../config/schema.ts";
import { digestValue } from "../../digest.ts";
import { inspectPath, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { pick } from "../../git/repository.ts";
import { MODE, type Version } from "../../git/version.ts";
import { entriesOf, findInstalls, fingerprintOf } from "../../snapshot/checkout/installs.ts";
import type { LiveChange, PathState } from "../../snapshot/live_change.ts";
import { Redactor } from "../../store/redaction.ts";
import { someOf } from "../../wording.ts";
import { buildCommandLine, gateEnvironment } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import { toDiagnostics } from "../diagnostics.ts";
import { execute } from "../execute.ts";
import { GateCheckout } from "../frozen/gate_checkout.ts";
import { needsInstalls } from "../frozen/tools.ts";
import { locateProgram } from "../locate.ts";
import { identityOf } from "./identity.ts";
import { RememberedRuns } from "./remembered.ts";

/** The inherited variables that may change what a tool reports. Most others differ from one terminal to the next. */
const TOOL_VARIABLE = /^(PATH$|PYTHON|MYPY|RUFF|VIRTUAL_ENV|CONDA|UV_|NODE|ESLINT|BIOME|DENO|GO|CARGO|RUST|SHELLCHECK)/;

/** The identity of each finding, or why there is no telling. */
export type BaseResult = { findings: string[] } | { problem: string };

/** `files` are the base's paths for `{files}`. The context is not a checkout's. */
export async function findingsOnBase(gate: Gate, files: readonly string[], context: GateContext): Promise<BaseResult> {
  // The files have been chosen already, and one that was renamed may not match under its old name.
  const onBase: Gate = { ...gate, scope: "all", when_paths: ["**"] };
  const baseContext = { ...context, live: baseWithFiles(context.live, files) };
  const remembered = new RememberedRuns(context.workspace.loops.folder);
  try {
    const key = await keyOf(onBase, baseContext);
    const findings = context.useCache && !context.finalPass && !context.ciMode ? await remembered.read(key) : undefined;
    if (findings) return { findings };
    const result = await runInCheckout(onBase, baseContext);
    if ("findings" in result) await remembered.write(key, result.findings);
    return result;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problem: `the base cannot be checked out: ${error.message}` };
  }
}

/** The base, in the form of a change of these files. A command line needs only their names, so they have no ids. */
function baseWithFiles(live: LiveChange, files: readonly string[]): LiveChange {
  const file: Version = { mode: MODE.file, oid: "" };
  const states = files.map((path): PathState => ({ path, base: file, head: file, index: file, disk: file }));
  return {
    ...live,
    paths: new Map(states.map((state) => [state.path, state])),
    content: files.map((path) => ({ path, from: file, to: file })),
  };
}

async function keyOf(gate: Gate, { workspace: { repository }, live }: GateContext): Promise<string> {
  const { argv } = buildCommandLine(gate, live, repository.programEnv);
  const env = pick(gateEnvironment(gate, repository), (name) => TOOL_VARIABLE.test(name) || name in gate.env);
  const programPath = realPath(locateProgram(gate, repository).path ?? "") ?? "";
  const program = inspectPath(programPath);
  const installs: Record<string, string> = {};
  for (const path of needsInstalls(gate) ? await findInstalls(repository) : []) {
    installs[path] = await fingerprintOf(entriesOf(realPath(`${repository.root}/${path}`) ?? ""));
  }
  return digestValue([
    live.base.commit,
    gate,
    argv,
    env,
    programPath,
    program?.size,
    program?.mtime?.getTime(),
    installs,
  ]);
}

async function runInCheckout(original: Gate, outside: GateContext): Promise<BaseResult> {
  const { workspace, live } = outside;
  using checkout = await GateCheckout.open(workspace, "gate-base", { commit: live.base.commit, files: [] });
  const prepared = await checkout.prepare(original, outside);
  if ("problem" in prepared) return prepared;
  const { gate, context } = prepared;
  const { repository } = context.workspace;
  const { found, broken } = await execute(gate, buildCommandLine(gate, live, repository.programEnv), context);
  const redactor = new Redactor(gateEnvironment(gate, repository));
  if (broken) return { problem: `the gate gave no result there: ${redactor.text(broken)}` };
  const rewritten = await checkout.rewritten();
  if (rewritten.length > 0) return { problem: `the gate rewrote ${someOf(rewritten)} there` };

  const { kept, fatal } = await toDiagnostics(gate, found, { context, redactor });
  const findings = kept.flatMap((diagnostic) => {
    const { file, line, unplaced } = diagnostic;
    return file === null || unplaced || fatal.has(diagnostic)
      ? []
      : identityOf(diagnostic, { file, line }, repository.root);
  });
  return { findings };
}
