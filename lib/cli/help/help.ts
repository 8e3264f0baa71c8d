// Lays out the help of the program, of a group such as `accept`, and of one command, for a terminal of 80 columns.

import type { Command, Flag } from "../command.ts";
import { GROUPS } from "../command_table.ts";
import type { Line } from "../terminal.ts";
import { EXAMPLES, USAGES } from "./examples.ts";

const WIDTH = 80;
/** A longer name stands on a line of its own, so that it does not squeeze the text of all the others. */
const WIDEST_NAME = 24;

type Commands = ReadonlyMap<string, Command>;
type Row = readonly [name: string, text: string];

/** One screen has room to describe only these. The others are listed by name. */
const DESCRIBED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Review": {
    review: "Run the gates, then the reviewers; with --fix, fix and repeat",
    status: "Show where things stand, and what to do next",
    findings: "List the findings, show one, or dismiss one",
    gate: "Run only the linters and tests",
    diff: "Print the change as a patch",
  },
  "Accept and merge": {
    accept: "Judge the work against a frozen charter: PASS, FAIL or BLOCKED",
    publish: "Share the evidence for a change as a git note",
    verify: "Say whether a review or a PASS covers this content",
  },
};

const LISTED: Readonly<Record<string, readonly string[]>> = {
  "Learn": ["report", "rules", "sync", "import", "mark"],
  "Set up": ["init", "setup", "enable", "disable", "doctor", "config", "uninstall", "completion", "license"],
};

/** Takes every command that no other group names. */
const LAST_GROUP = "For agents and scripts";

/** `name` is a command, a group, or empty for the program. Undefined for any other. */
export function helpFor(name: string, commands: Commands): Line[] | undefined {
  const command = commands.get(name);
  if (command) return commandHelp(name, command);
  if (Object.hasOwn(GROUPS, name)) return groupHelp(name, commands);
  return name === "" ? programHelp(commands) : undefined;
}

export function programHelp(commands: Commands): Line[] {
  const words = new Set([...commands.keys()].map((name) => name.replace(/ .*/, "")));
  const grouped = new Set([...Object.values(DESCRIBED).flatMap(Object.keys), ...Object.values(LISTED).flat()]);
  const lines: Line[] = [
    'Review, fix and re-review a change. Start with "rereview review".',
    [["bold", "Usage: "], "rereview COMMAND [FLAGS] | rereview COMMAND --help | rereview --version"],
    "",
  ];
  for (const [title, briefs] of Object.entries(DESCRIBED)) {
    lines.push(titleLine(title), ...table(Object.entries(briefs).filter(([word]) => words.has(word)), 8));
  }
  for (const [title, members] of Object.entries({ ...LISTED, [LAST_GROUP]: [...words.difference(grouped)] })) {
    lines.push(titleLine(title), ...wrap(members.join(", "), "  "));
  }
  return [...lines, "", "Exit codes: 0 done, 1 problems, 2 wrong usage, 3 stale, 4 could not judge"];
}

function groupHelp(group: string, commands: Commands): Line[] {
  const members = [...commands].filter(([name]) => name.startsWith(`${group} `));
  const rows = members.map(([name, { brief }]): Row => [name.slice(group.length + 1), brief]);
  return [
    ...wrap(`${GROUPS[group]}.`),
    ...section("Usage", [`  rereview ${group} COMMAND [FLAGS]`, `  rereview ${group} COMMAND --help`]),
    ...section("Commands", table(rows)),
    ...section("Examples", exampleLines(members.flatMap(([name]) => EXAMPLES[name]?.slice(0, 1) ?? []).slice(0, 2))),
  ];
}

export function commandHelp(name: string, command: Command): Line[] {
  const { brief, description, positional } = command;
  const flags = shownFlags(command);
  const usages = USAGES[name] ?? [usualUsage(command)];
  const usageLines = usages.map((usage) => ["  rereview", name, usage, flags.length > 0 ? "[FLAGS]" : ""]);
  const rows = flags.map(([name, flag]) => flagRow(name, flag));
  return [
    ...wrap(`${brief}.`),
    ...description ? ["", ...description.split("\n").flatMap((paragraph) => wrap(paragraph))] : [],
    ...section("Usage", usageLines.map((words) => words.filter(Boolean).join(" "))),
    ...section("Examples", exampleLines(EXAMPLES[name] ?? [])),
    ...section("Arguments", positional ? table([[positional.placeholder, positional.brief]]) : []),
    ...section("Flags", table(rows)),
  ];
}

function shownFlags({ flags }: Command): [string, Flag<unknown>][] {
  return Object.entries(flags).filter(([, { parameter }]) => !parameter.hidden);
}

function usualUsage({ positional }: Command): string {
  if (!positional) return "";
  return `[${positional.placeholder}${positional.maximum === undefined ? "..." : ""}]`;
}

function flagRow(name: string, { parameter }: Flag<unknown>): Row {
  const { kind, brief, placeholder, values, variadic, bare } = parameter;
  if (kind === "boolean") return [`--${name}`, `${brief}`];
  if (bare && Array.isArray(values)) return [`--${name}[=${values.slice(1).join("|")}]`, `${brief}`];
  if (kind === "enum" && Array.isArray(values)) {
    if (values.length === 1) return [`--${name} ${values[0]}`, `${brief}`];
    return [`--${name} ${name.toUpperCase()}`, `One of ${values.join(", ")}. ${brief}`];
  }
  return [`--${name} ${placeholder}`, `${brief}${variadic ? " (repeatable)" : ""}`];
}

/** Each purpose is a comment, so that both lines can be pasted into a shell. */
function exampleLines(examples: readonly Row[]): Line[] {
  return examples.flatMap(([line, purpose]): Line[] => [[["dim", `  # ${purpose}`]], `  ${line}`]);
}

function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? ["", titleLine(title), ...lines] : [];
}

function titleLine(title: string): Line {
  return [["bold", title]];
}

function table(rows: readonly Row[], leastWidth = 0): string[] {
  const width = Math.max(leastWidth, ...rows.map(([name]) => name.length).filter((length) => length <= WIDEST_NAME));
  const indent = " ".repeat(width + 4);
  return rows.flatMap(([name, text]) => {
    const [first = "", ...rest] = wrap(text, indent);
    if (name.length > width) return [`  ${name}`, first, ...rest];
    return [`  ${name.padEnd(width)}  ${first.trimStart()}`, ...rest];
  });
}

function wrap(text: string, indent = ""): string[] {
  const pieces = text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?<=\\S)(?= |$)|\\S+`, "g"));
  return pieces?.map((piece) => indent + piece) ?? [""];
}
