// Adds rereview's hooks to an agent's own settings file, and takes them out. Every other byte of the file stays.

import type { AgentName } from "../config/agent_names.ts";
import { isJsonObject, JsoncDocument, type KeyPath, valueAt } from "../config/jsonc.ts";
import { appendTo, cutOut } from "../config/jsonc_edit.ts";
import { Failure } from "../failure.ts";
import { AGENTS } from "./built_in.ts";
import type { AgentFolders, UserPlace } from "./definition.ts";

export type { AgentFolders };

/** Tells our entries from the user's. The second form is that of Windows. */
export function isOwnCommand(command: string): boolean {
  return /^git (config --bool --get rereview\.enabled |-c alias\.rereview-\w+=)/.test(command);
}

export function agentFolders(agent: AgentName, place: UserPlace): AgentFolders {
  return AGENTS[agent].userFolders(place);
}

/** One of our entries. The file has the shape `{hooks: {EVENT: [{hooks: [{command}]}]}}`. */
interface OwnHook {
  event: string;
  command: string;
  groupIndex: number;
  hookIndex: number;
}

export function ownHooks({ value }: JsoncDocument): OwnHook[] {
  const found: OwnHook[] = [];
  if (!isJsonObject(value.hooks)) return found;
  for (const [event, groups] of Object.entries(value.hooks)) {
    for (const [groupIndex, group] of asList(groups).entries()) {
      for (const [hookIndex, hook] of asList(valueAt(group, ["hooks"])).entries()) {
        const command = valueAt(hook, ["command"]);
        if (typeof command !== "string" || !isOwnCommand(command)) continue;
        found.push({ event, command, groupIndex, hookIndex });
      }
    }
  }
  return found;
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The file's text, with `command` hooked to each of the agent's events. */
export function withHooks(document: JsoncDocument, { agent, command }: { agent: AgentName; command: string }): string {
  const hasOutdatedHook = ownHooks(document).some((hook) => hook.command !== command);
  let current = hasOutdatedHook ? new JsoncDocument(document.name, withoutHooks(document)) : document;
  for (const [event, { timeout }] of Object.entries(AGENTS[agent].hooks.events)) {
    if (ownHooks(current).some((hook) => hook.event === event)) continue;
    const group = { hooks: [{ type: "command", command, timeout }] };
    current = new JsoncDocument(document.name, withGroup(current, event, group));
  }
  return current.text;
}

/** The group goes last, since an agent may trust hooks by their position, and the user's own must keep theirs. */
function withGroup(document: JsoncDocument, event: string, group: object): string {
  const { text, value: { hooks } } = document;
  if (hooks === undefined) return appendTo(text, [], { key: "hooks", value: { [event]: [group] } });
  if (isJsonObject(hooks)) {
    if (hooks[event] === undefined) return appendTo(text, ["hooks"], { key: event, value: [group] });
    if (Array.isArray(hooks[event])) return appendTo(text, ["hooks", event], { value: group });
  }
  throw new Failure(
    "usage",
    `${document.locate(["hooks", event])}: "hooks" must map each event to a list`,
    "Fix it, then run: rereview setup",
  );
}

/** The file's text, with none of our entries. */
export function withoutHooks(document: JsoncDocument): string {
  const last = ownHooks(document).at(-1);
  if (!last) return document.text;
  return withoutHooks(new JsoncDocument(document.name, cutOut(document.text, pathToRemove(document, last))));
}

/** A group, an event or the whole key goes with the hook, once it holds nothing else. */
function pathToRemove({ value }: JsoncDocument, { event, groupIndex, hookIndex }: OwnHook): KeyPath {
  const holdsOthers = (path: KeyPath) => Object.keys(valueAt(value, path) ?? {}).length > 1;
  if (holdsOthers(["hooks", event, groupIndex, "hooks"])) return ["hooks", event, groupIndex, "hooks", hookIndex];
  if (holdsOthers(["hooks", event])) return ["hooks", event, groupIndex];
  if (holdsOthers(["hooks"])) return ["hooks", event];
  return ["hooks"];
}
