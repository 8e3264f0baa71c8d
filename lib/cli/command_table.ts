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
  verify: () => import("./commands/verify.ts"),
  findings: () => import("./commands/findings.ts"),
  packet: () => import("./commands/packet.ts"),
  submit: () => import("./commands/submit.ts"),
  snapshot: () => import("./commands/snapshot.ts"),
  diff: () => import("./commands/diff.ts"),
  gate: () => import("./commands/gate.ts"),
  inspect: () => import("./commands/inspect.ts"),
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
  hook: () => import("./commands/hook.ts"),
};

/** What the first word of a two-word command is about. */
export const GROUPS: Readonly<Record<string, string>> = {
  accept: "Judge the work against a frozen charter: PASS, FAIL or BLOCKED",
};
