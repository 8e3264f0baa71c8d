// Finds the scripts of a package.json, and the tasks of a deno.json, that a command runs.

import { basename } from "pathe";
import { isJsonObject, JsoncDocument, type JsonObject, valueAt } from "../../config/jsonc.ts";
import { Failure } from "../../failure.ts";
import { wordsOf } from "../frozen/tools.ts";

export const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const RUNS_SCRIPTS = /^(run-[sp]|npm-run-all2?)$/;

/** The scripts that a command's words call, directly or through one another. */
export function scriptsCalled(words: readonly string[], manifest: string): string[] {
  if (!words.some((word) => PACKAGE_MANAGER.test(basename(word)) || RUNS_SCRIPTS.test(basename(word)))) return [];
  const scripts = valueAt(jsonIn(manifest), ["scripts"]);
  if (!isJsonObject(scripts)) return [];
  // A package manager chains a script's hooks to it.
  return calledAmong(words, Object.keys(scripts), (name) => [`pre${name}`, name, `post${name}`].map((n) => scripts[n]));
}

export function tasksCalled(words: readonly string[], denoConfig: string): string[] {
  const tasks = words.includes("task") ? valueAt(jsonIn(denoConfig), ["tasks"]) : undefined;
  if (!isJsonObject(tasks)) return [];
  return calledAmong(words, Object.keys(tasks), (name) => {
    const task = tasks[name];
    return isJsonObject(task) ? [task.dependencies, task.command].flat() : [task];
  });
}

/** Each called name's steps, joined by `&&`, since each runs only if the one before it passed. */
function calledAmong(words: readonly string[], names: string[], stepsOf: (name: string) => unknown[]): string[] {
  const mentioned = new Set(words);
  const called: string[] = [];
  // A set's iterator also visits what is added on the way.
  for (const word of mentioned) {
    const pattern = new RegExp(`^${word.split(/\*+/).map((part) => RegExp.escape(part)).join(".*")}$`);
    for (const name of names.filter((name) => pattern.test(name))) {
      const script = stepsOf(name).filter((step) => typeof step === "string").join(" && ");
      called.push(script);
      for (const next of wordsOf([script])) mentioned.add(next);
    }
  }
  return called;
}

/** Empty for text that is not JSON. */
export function jsonIn(text: string): JsonObject {
  try {
    return new JsoncDocument("", text).value;
  } catch (error) {
    if (error instanceof Failure) return {};
    throw error;
  }
}
