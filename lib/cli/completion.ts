// Completion scripts. They are static, so a press of Tab starts no program.

import { posixWord } from "../wording.ts";
import type { Command } from "./command.ts";
import { GROUPS } from "./command_table.ts";

interface OfferedFlag {
  name: string;
  brief: string;
  /** Undefined for a switch. Empty for any value, where files are offered. */
  values?: readonly string[];
}

/** What may follow `path`, the command's words so far. */
interface Place {
  path: string;
  words: [word: string, brief: string][];
  flags: OfferedFlag[];
}

/** Longer paths come first, since bash and zsh take the first that matches. */
function placesOf(commands: ReadonlyMap<string, Command>): Place[] {
  const places: Place[] = [];
  for (const [name, { positional }] of commands) {
    for (const [word, next] of Object.entries(positional?.after ?? {})) {
      places.push({ path: `${name} ${word}`, words: withNoBriefs(next), flags: [] });
    }
  }
  for (const [path, command] of commands) {
    places.push({ path, words: withNoBriefs(command.positional?.choices ?? []), flags: offeredFlags(command) });
  }
  for (const group of Object.keys(GROUPS)) places.push(groupPlace(group, commands));
  places.push(topPlace(commands));
  return places;
}

function withNoBriefs(words: readonly string[]): Place["words"] {
  return words.map((word) => [word, ""]);
}

function offeredFlags({ flags }: Command): OfferedFlag[] {
  const offered: OfferedFlag[] = [];
  for (const [name, { parameter }] of Object.entries(flags)) {
    if (parameter.hidden) continue;
    const flag: OfferedFlag = { name, brief: String(parameter.brief) };
    if (parameter.kind !== "boolean") flag.values = Array.isArray(parameter.values) ? parameter.values : [];
    offered.push(flag);
  }
  return offered;
}

function groupPlace(group: string, commands: ReadonlyMap<string, Command>): Place {
  const words: Place["words"] = [];
  for (const [name, { brief }] of commands) {
    if (name.startsWith(`${group} `)) words.push([name.slice(group.length + 1), brief]);
  }
  return { path: group, words, flags: [] };
}

function topPlace(commands: ReadonlyMap<string, Command>): Place {
  const briefs = new Map<string, string>();
  for (const [name, { brief }] of commands) {
    const word = name.replace(/ .*/, "");
    briefs.set(word, GROUPS[word] ?? brief);
  }
  return { path: "", words: [...briefs], flags: [] };
}

/** Sets `offers` from `typed`, the words before the cursor, in a syntax that bash and zsh share. */
function offersScript(places: readonly Place[]): string {
  const arms = places.map(({ path, words, flags }) => {
    const afterFlag = flags.flatMap(({ name, values }) =>
      values ? [`*" --${name} ") offers=${posixWord(values.join(" "))} ;;`] : []
    );
    const usual = [...words.map(([word]) => word), ...flags.map(({ name }) => `--${name}`), "--help"].join(" ");
    const pattern = path ? `"${path} "*` : "*";
    return `    ${pattern}) case $typed in ${afterFlag.join(" ")} *) offers=${posixWord(usual)} ;; esac ;;`;
  });
  return `  case $typed in\n${arms.join("\n")}\n  esac`;
}

function fishScript(places: readonly Place[]): string {
  const quote = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = places.flatMap(({ path, words, flags }) => [
    ...words.map(([word, brief]) =>
      `complete -c rereview -f -n ${quote(`__rereview_after "${path}"`)} -a ${word} -d ${quote(brief)}`
    ),
    ...flags.map(({ name, brief, values }) => {
      let value = "";
      if (values) value = values.length > 0 ? ` -x -a ${quote(values.join(" "))}` : " -r";
      return `complete -c rereview -n ${quote(`__rereview_after "${path}*"`)} -l ${name}${value} -d ${quote(brief)}`;
    }),
  ]);
  return [
    "function __rereview_after",
    "  set -l typed (commandline -opc)",
    '  string match -q -- $argv[1] "$typed[2..]"',
    "end",
    ...lines,
  ].join("\n");
}

export const SHELLS = ["bash", "zsh", "fish"] as const;

export function completionScript(shell: typeof SHELLS[number], commands: ReadonlyMap<string, Command>): string {
  const places = placesOf(commands);
  if (shell === "fish") return `${fishScript(places)}\n`;
  return shell === "bash"
    ? `_rereview() {
  local offers typed="\${COMP_WORDS[*]:1:COMP_CWORD-1} " word=\${COMP_WORDS[COMP_CWORD]#=}
  typed=\${typed%= }
${offersScript(places)}
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _rereview rereview
`
    : `#compdef rereview
_rereview() {
  local offers typed="\${words[2,CURRENT-1]} "
  if compset -P 1 '--*='; then typed+="\${IPREFIX%=} "; fi
${offersScript(places)}
  compadd -- \${=offers} || _files
}
if [[ $funcstack[1] == _rereview ]]; then _rereview "$@"; else compdef _rereview rereview; fi
`;
}
