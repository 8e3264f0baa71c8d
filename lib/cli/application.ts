// Picks the command from the arguments, reads its flags with stricli, and runs it.

import { buildApplication, buildCommand, buildRouteMap, type CommandContext, run } from "@stricli/core";
import { Failure } from "../failure.ts";
import type { Command } from "./command.ts";
import { COMMANDS, GROUPS, loadCommands } from "./command_table.ts";
import { EXIT, type Session } from "./session.ts";
import { VERSION } from "./version.ts";

/** The parser knows the last three, and would answer them with a help of its own. */
const HELP_FLAGS = ["--help", "-h", "--helpAll", "--help-all", "-H"];

/** A command, with the flags and positionals that the parser has read for it. */
interface Call {
  command: Command;
  flags: Record<string, unknown>;
  positionals: string[];
}

type OnParsed = (call: Call) => void;
type Route = ReturnType<typeof buildCommand> | ReturnType<typeof buildRouteMap>;

export async function runApplication(given: readonly string[], session: Session): Promise<number> {
  const args = given[0] === "help" ? [...given.slice(1), "--help"] : given;
  const name = args.slice(0, isGroup(args[0]) ? 2 : 1).filter((word) => !HELP_FLAGS.includes(word)).join(" ");
  // With no command named, the help or the parser's suggestions need them all.
  const commands = await loadCommands(Object.hasOwn(COMMANDS, name) ? name : undefined);
  const named = commands.get(name);
  if (asksForHelp(args, named)) {
    const { helpFor } = await import("./help/help.ts");
    const help = helpFor(name, commands);
    // The parser has the answer to a word that is no command.
    if (help) {
      session.out.lines(help);
      return EXIT.done;
    }
  }

  const call = await parseArguments(named ? forParser(args, named) : args, commands, {
    out: session.out,
    helpCommand: named ? `rereview ${name} --help` : "rereview --help",
  });
  return call ? await call.command.run(session, call.flags, call.positionals) : EXIT.done;
}

/** Runs nothing, so that errors from running a command take one path. Undefined when it has printed the version. */
export async function parseArguments(
  args: readonly string[],
  commands: ReadonlyMap<string, Command>,
  { out, helpCommand }: { out: { write(text: string): void }; helpCommand: string },
): Promise<Call | undefined> {
  let call: Call | undefined;
  const routes = buildRoutes(commands, (parsed) => {
    call = parsed;
  });
  const application = buildApplication(buildRouteMap({ routes, docs: { brief: "" } }), {
    name: "rereview",
    versionInfo: { currentVersion: VERSION },
    scanner: { allowArgumentEscapeSequence: true },
    documentation: { disableAnsiColor: true },
  });
  let complaint = "";
  const stderr = {
    write(text: string): void {
      complaint += text;
    },
  };
  await run(application, args, { process: { stdout: out, stderr } });
  if (complaint) throw new Failure("usage", complaint.trim().replaceAll("\n", "; "), helpCommand);
  return call;
}

/** The program or a group, named with nothing after it, prints its help too. */
function asksForHelp(args: readonly string[], named: Command | undefined): boolean {
  const beforeEscape = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return beforeEscape.some((word) => HELP_FLAGS.includes(word)) || (!named && args.every(isGroup));
}

function isGroup(word: string | undefined): boolean {
  return Object.hasOwn(GROUPS, word ?? "");
}

/** A route for each first word: a command, or a group of commands. */
function buildRoutes(commands: ReadonlyMap<string, Command>, onParsed: OnParsed): Record<string, Route> {
  const routes: Record<string, Route> = {};
  for (const [word, members] of Map.groupBy(commands, ([name]) => name.replace(/ .*/, ""))) {
    const command = commands.get(word);
    if (command) {
      routes[word] = toRoute(command, onParsed);
      continue;
    }
    const inGroup = members.map(([name, member]) => [name.slice(word.length + 1), toRoute(member, onParsed)]);
    routes[word] = buildRouteMap({ routes: Object.fromEntries(inGroup), docs: { brief: GROUPS[word] ?? "" } });
  }
  return routes;
}

function toRoute(command: Command, onParsed: OnParsed): Route {
  const { brief, flags, positional } = command;
  const parameters = {
    flags: Object.fromEntries(Object.entries(flags).map(([name, { parameter }]) => [name, parameter])),
    positional: positional &&
      { kind: "array", maximum: positional.maximum, parameter: { ...positional, parse: String } },
  };
  return buildCommand<Record<string, unknown>, string[], CommandContext>({
    func: (values, ...positionals) => onParsed({ command, flags: flagValues(command, values), positionals }),
    parameters: parameters as never,
    docs: { brief },
  });
}

/** A switch that was not given is false, and any other flag that was not given is left out. */
function flagValues({ flags }: Command, parsed: Record<string, unknown>): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [name, { parameter }] of Object.entries(flags)) {
    if (parameter.kind === "boolean") values[name] = false;
  }
  for (const [name, value] of Object.entries(parsed)) {
    if (value !== undefined) values[name] = value;
  }
  return values;
}

/** The arguments of `command`, rewritten where the parser would not take them as they are typed. */
export function forParser(args: readonly string[], command: Command): string[] {
  return lastOfEachFlag(withBareValues(args, command), command);
}

/** The parser has no flag whose value is optional. Like any switch, such a flag can be set to true or false. */
function withBareValues(args: readonly string[], { flags }: Command): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.flatMap((word, at) => {
    const [, name = "", given] = /^--([\w-]+)(?:=(true|false))?$/.exec(word) ?? [];
    const { bare, values } = flags[name]?.parameter ?? { bare: undefined, values: undefined };
    if (at > end || !bare) return [word];
    if (given === "false") return [];
    const valueFollows = !given && Array.isArray(values) && values.includes(args[at + 1]);
    return [valueFollows ? word : `--${name}=${bare}`];
  });
}

/** A flag that is given twice keeps its last value, as it does in review-fix-loop. */
function lastOfEachFlag(args: readonly string[], { flags }: Command): string[] {
  // Each group is a flag with its value, or another word. Only a flag that cannot be repeated has a name here.
  let groups: { name?: string; words: string[] }[] = [];
  let at = 0;
  while (at < args.length && args[at] !== "--") {
    const [, name = "", equals] = /^--([\w-]+)(=)?/.exec(args[at] ?? "") ?? [];
    const parameter = flags[name]?.parameter;
    const length = parameter && parameter.kind !== "boolean" && !equals ? 2 : 1;
    const words = args.slice(at, at + length);
    if (parameter && !parameter.variadic) groups = [...groups.filter((group) => group.name !== name), { name, words }];
    else groups.push({ words });
    at += length;
  }
  return [...groups.flatMap(({ words }) => words), ...args.slice(at)];
}
