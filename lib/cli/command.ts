// What a command is, and the kinds of flag that it can declare.

import type { Session } from "./session.ts";

/** A flag as the argument parser takes it, and the type of the value that it gives. */
export interface Flag<T> {
  parameter: { kind: "boolean" | "parsed" | "enum"; variadic?: boolean; [option: string]: unknown };
  /** This is never set. It only carries the type. */
  value?: T;
}

export type Flags = Record<string, Flag<unknown>>;
export type Values<F extends Flags> = { [K in keyof F]: F[K] extends Flag<infer T> ? T : never };

export interface Command<F extends Flags = Flags> {
  brief: string;
  description?: string;
  flags: F;
  positional?: {
    placeholder: string;
    brief: string;
    maximum?: number;
    choices?: readonly string[];
    /** For completion: the words that may follow one of `choices`. */
    after?: Readonly<Record<string, readonly string[]>>;
  };
  /** Returns the exit code. */
  run(session: Session, flags: Values<F>, positionals: string[]): number | Promise<number>;
}

/** Checks `run` against the flags' types, and then forgets them, so that all commands fit one table. */
export function command<F extends Flags>(definition: Command<F>): Command {
  return definition as unknown as Command;
}

export function toggle(brief: string): Flag<boolean> {
  return { parameter: { kind: "boolean", brief, optional: true, withNegated: false } };
}

export function text(placeholder: string, brief: string): Flag<string | undefined> {
  return { parameter: { kind: "parsed", parse: nonEmpty, optional: true, placeholder, brief } };
}

export function repeated(placeholder: string, brief: string): Flag<string[] | undefined> {
  return { parameter: { ...text(placeholder, brief).parameter, variadic: true } };
}

export function choice<const T extends string>(values: readonly T[], brief: string): Flag<T | undefined> {
  return { parameter: { kind: "enum", values, optional: true, brief } };
}

/** A switch that can also be given one of `values`. Alone, it has the first. */
export function toggleOrChoice<const T extends string>(values: readonly T[], brief: string): Flag<T | undefined> {
  return { parameter: { ...choice(values, brief).parameter, bare: values[0] } };
}

export function positive(brief: string): Flag<number | undefined> {
  const parse = (given: string): number => {
    if (/^[1-9]\d{0,8}$/.test(given)) return Number(given);
    throw new Error("it must be a whole number from 1 up");
  };
  return { parameter: { kind: "parsed", parse, optional: true, placeholder: "N", brief } };
}

/** Takes any value, but completion offers these. */
export function suggesting<T>(values: readonly string[], { parameter }: Flag<T>): Flag<T> {
  return { parameter: { ...parameter, values } };
}

/** Accepted for old scripts, and left out of the help. */
export function hidden<T>({ parameter }: Flag<T>): Flag<T | undefined> {
  return { parameter: { ...parameter, optional: true, hidden: true } };
}

function nonEmpty(given: string): string {
  if (given === "") throw new Error("it must not be empty");
  return given;
}
