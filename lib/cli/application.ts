// Picks the command from the arguments, reads its flags with stricli, and runs it. The help comes from here too.

import { buildApplication, buildCommand, buildRouteMap, type CommandContext, run } from "@stricli/core";
import { Failure } from "../failure.ts";
import type { Command } from "./command.ts";
import { COMMANDS, GROUPS, loadCommands } from "./command_table.ts";
import { EXIT, type Session } from "./session.ts";
import { VERSION } from "./version.ts";

const INTRODUCTION = `Review, fix and re-review a change, never from a stale diff.

Run "rereview review" in a repository, fix what it finds, and run it again. No config is needed.
"rereview status" says where things stand, and "rereview report" what review keeps changing.

Exit codes: 0 done, 1 the work has problems, 2 wrong usage or config, 3 stale, 4 could not judge.`;

/** Takes the flags and positionals that the parser has read for a command. */
type OnParsed = (command: Command, flags: Record<string, unknown>, positionals: string[]) => void;
type Route = ReturnType<typeof buildCommand> | ReturnType<typeof buildRouteMap>;

export async function runApplication(given: readonly string[], session: Session): Promise<number> {
  const args = given[0] === "help" ? [...given.slice(1), "--help"] : given;
  const name = args.slice(0, Object.hasOwn(GROUPS, args[0] ?? "") ? 2 : 1).join(" ");
  // With no command named, the help or the parser's suggestions need them all.
  const commands = await loadCommands(Object.hasOwn(COMMANDS, name) ? name : undefined);
  const named = commands.get(name);

  // The parser only picks the command and reads its flags, so that errors from running it take one path.
  let runChosen: (() => number | Promise<number>) | undefined;
  const routes = buildRoutes(commands, (command, flags, positionals) => {
    runChosen = () => command.run(session, flags, positionals);
  });
  const application = buildApplication(buildRouteMap({ routes, docs: { brief: "", fullDescription: INTRODUCTION } }), {
    name: "rereview",
    versionInfo: { currentVersion: VERSION },
    scanner: { allowArgumentEscapeSequence: true },
    documentation: { onlyRequiredInUsageLine: true, disableAnsiColor: true },
  });
  let complaint = "";
  const stderr = {
    write(text: string): void {
      complaint += text;
    },
  };
  await run(application, named ? lastOfEachFlag(args, named) : args, { process: { stdout: session.out, stderr } });
  if (complaint) {
    const help = named ? `rereview ${name} --help` : "rereview --help";
    throw new Failure("usage", complaint.trim().replaceAll("\n", "; "), help);
  }
  return runChosen ? await runChosen() : EXIT.done;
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
  const { brief, description, flags, positional } = command;
  const parameters = {
    flags: Object.fromEntries(Object.entries(flags).map(([name, { parameter }]) => [name, parameter])),
    positional: positional &&
      { kind: "array", maximum: positional.maximum, parameter: { ...positional, parse: String } },
  };
  return buildCommand<Record<string, unknown>, string[], CommandContext>({
    func: (values, ...positionals) => onParsed(command, flagValues(command, values), positionals),
    parameters: parameters as never,
    docs: { brief, fullDescription: description ? `${brief}.\n\n${description}` : brief },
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
