import { buildApplication, buildCommand, buildRouteMap, type CommandContext, run } from "@stricli/core";
import { Failure } from "../failure.ts";
import type { Command } from "./command.ts";
import { COMMANDS, GROUPS } from "./command_table.ts";
import { EXIT, type Session } from "./session.ts";
import { VERSION } from "./version.ts";

const INTRODUCTION = `Review, fix and re-review a change, never from a stale diff.

Run "rereview review" in a repository, fix what it finds, and run it again. No config is needed.
"rereview status" says where things stand, and "rereview report" what review keeps changing.

Exit codes: 0 done, 1 the work has problems, 2 wrong usage or config, 3 stale, 4 could not judge.`;

export async function runApplication(given: readonly string[], session: Session): Promise<number> {
  const args = given[0] === "help" ? [...given.slice(1), "--help"] : given;
  const name = args.slice(0, Object.hasOwn(GROUPS, args[0] ?? "") ? 2 : 1).join(" ");
  const known = Object.hasOwn(COMMANDS, name);
  const loaded = await Promise.all(
    (known ? [name] : Object.keys(COMMANDS)).map(async (name) => [name, (await COMMANDS[name]!()).default] as const),
  );

  // The parser only picks the command and reads its flags, so that errors from running it take one path.
  let chosen: (() => number | Promise<number>) | undefined;
  const routes = [...Map.groupBy(loaded, ([name]) => name.split(" ")[0]!)].map(([word, members]) => {
    const leaves = members.map(([name, command]) => [
      name.split(" ").at(-1)!,
      toRoute(command, (flags, positionals) => {
        chosen = () => command.run(session, flags, positionals);
      }),
    ]);
    return GROUPS[word]
      ? [word, buildRouteMap({ routes: Object.fromEntries(leaves), docs: { brief: GROUPS[word] } })]
      : leaves[0]!;
  });
  const application = buildApplication(
    buildRouteMap({ routes: Object.fromEntries(routes), docs: { brief: "", fullDescription: INTRODUCTION } }),
    {
      name: "rereview",
      versionInfo: { currentVersion: VERSION },
      scanner: { allowArgumentEscapeSequence: true },
      documentation: { onlyRequiredInUsageLine: true, disableAnsiColor: true },
    },
  );
  let complaint = "";
  const streams = { stdout: session.out, stderr: { write: (text: string) => void (complaint += text) } };
  await run(application, known ? lastOfEachFlag(args, loaded[0]![1]) : args, { process: streams });
  if (complaint) {
    throw new Failure("usage", complaint.trim().replaceAll("\n", "; "), `rereview ${known ? `${name} ` : ""}--help`);
  }
  return chosen ? await chosen() : EXIT.done;
}

function toRoute(
  command: Command,
  choose: (flags: Record<string, unknown>, positionals: string[]) => void,
): ReturnType<typeof buildCommand> {
  const { brief, description, flags, positional } = command;
  const parameters = {
    flags: Object.fromEntries(Object.entries(flags).map(([name, { parameter }]) => [name, parameter])),
    positional: positional &&
      { kind: "array", maximum: positional.maximum, parameter: { ...positional, parse: String } },
  };
  const unset = Object.entries(flags).flatMap(([name, { parameter }]) =>
    parameter.kind === "boolean" ? [[name, false]] : []
  );
  const withoutUndefined = (values: object) =>
    Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
  return buildCommand<Record<string, unknown>, string[], CommandContext>({
    func: (values, ...positionals) =>
      choose({ ...Object.fromEntries(unset), ...withoutUndefined(values) }, positionals),
    parameters: parameters as never,
    docs: { brief, fullDescription: description ? `${brief}.\n\n${description}` : brief },
  });
}

/** A flag that is given twice keeps its last value, as it does in review-fix-loop. */
function lastOfEachFlag(args: readonly string[], { flags }: Command): string[] {
  const groups: { name?: string; words: string[] }[] = [];
  for (let at = 0; at < args.length; at++) {
    if (args[at] === "--") {
      groups.push({ words: args.slice(at) });
      break;
    }
    const [, name = "", equals] = /^--([\w-]+)(=)?/.exec(args[at]!) ?? [];
    const parameter = flags[name]?.parameter;
    const takesNext = parameter && parameter.kind !== "boolean" && !equals;
    groups.push({
      name: parameter && !parameter.variadic ? name : undefined,
      words: args.slice(at, takesNext ? ++at + 1 : at + 1),
    });
  }
  return groups.filter(({ name }, at) => !name || groups.findLastIndex((other) => other.name === name) === at).flatMap((
    { words },
  ) => words);
}
