// Every command, by the words that name it.

import type { Command } from "./command.ts";

/** In the order of the help. Only the command that runs is loaded. */
export const COMMANDS: Readonly<Record<string, () => Promise<{ default: Command }>>> = {
  review: () => import("./commands/review.ts"),
  status: () => import("./commands/status.ts"),
  report: () => import("./commands/report.ts"),
  "accept init": () => import("./commands/accept/init.ts"),
  "accept review": () => import("./commands/accept/review.ts"),
  "accept resume": () => import("./commands/accept/resume.ts"),
  "accept status": () => import("./commands/accept/status.ts"),
  "accept dispose": () => import("./commands/accept/dispose.ts"),
  "accept amend": () => import("./commands/accept/amend.ts"),
  "accept extend": () => import("./commands/accept/extend.ts"),
  "accept publish": () => import("./commands/accept/publish.ts"),
  publish: () => import("./commands/publish.ts"),
  verify: () => import("./commands/verify.ts"),
  "rules suggest": () => import("./commands/rules/suggest.ts"),
  "rules adopt": () => import("./commands/rules/adopt.ts"),
  "rules add": () => import("./commands/rules/add.ts"),
  "rules dismiss": () => import("./commands/rules/dismiss.ts"),
  "rules list": () => import("./commands/rules/list.ts"),
  "rules retire": () => import("./commands/rules/retire.ts"),
  findings: () => import("./commands/findings.ts"),
  packet: () => import("./commands/packet.ts"),
  submit: () => import("./commands/submit.ts"),
  snapshot: () => import("./commands/snapshot.ts"),
  diff: () => import("./commands/diff.ts"),
  gate: () => import("./commands/gate.ts"),
  inspect: () => import("./commands/inspect.ts"),
  sync: () => import("./commands/sync.ts"),
  import: () => import("./commands/import.ts"),
  mark: () => import("./commands/mark.ts"),
  record: () => import("./commands/record.ts"),
  settle: () => import("./commands/settle.ts"),
  analyze: () => import("./commands/analyze.ts"),
  sweep: () => import("./commands/sweep.ts"),
  init: () => import("./commands/init.ts"),
  setup: () => import("./commands/setup.ts"),
  enable: () => import("./commands/enable.ts"),
  disable: () => import("./commands/disable.ts"),
  uninstall: () => import("./commands/uninstall.ts"),
  config: () => import("./commands/config.ts"),
  doctor: () => import("./commands/doctor.ts"),
  "list-adapters": () => import("./commands/list_adapters.ts"),
  "validate-config": () => import("./commands/validate_config.ts"),
  "validate-schema": () => import("./commands/validate_schema.ts"),
  completion: () => import("./commands/completion.ts"),
  license: () => import("./commands/license.ts"),
  hook: () => import("./commands/hook.ts"),
  "pre-push": () => import("./commands/pre_push.ts"),
};

/** What the first word of a two-word command is about. */
export const GROUPS: Readonly<Record<string, string>> = {
  accept: "Judge the work against a frozen charter: PASS, FAIL or BLOCKED",
  rules: "Turn problems that recur into rules, and see whether they work",
};

/** Loads the command called `only`, or with no name all of them. */
export async function loadCommands(only?: string): Promise<Map<string, Command>> {
  const wanted = Object.entries(COMMANDS).filter(([name]) => only === undefined || name === only);
  return new Map(await Promise.all(wanted.map(async ([name, load]) => [name, (await load()).default] as const)));
}
