// Reads JSON with comments, and says on which line a key or a mistake is.

import { createScanner, findNodeAtLocation, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { Failure } from "../failure.ts";
import { LIMITS } from "../limits.ts";

export type KeyPath = readonly (string | number)[];
export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A JSON object as people write one: comments and trailing commas are fine, a repeated key is not. */
export class JsoncDocument {
  readonly value: JsonObject;

  constructor(readonly name: string, readonly text: string) {
    this.value = this.#parse();
  }

  /** `name:line` of the key, or of its nearest parent that exists. */
  locate(path: KeyPath): string {
    const tree = parseTree(this.text, [], { allowTrailingComma: true });
    if (!tree) return this.name;
    for (let depth = path.length; depth > 0; depth--) {
      const node = findNodeAtLocation(tree, path.slice(0, depth));
      if (node) return `${this.name}:${this.text.slice(0, node.offset).split(/\r\n?|\n/).length}`;
    }
    return this.name;
  }

  #parse(): JsonObject {
    const refuse = (line: number, problem: string, hint: string): never => {
      throw new Failure("usage", `${this.name}:${line + 1}: ${problem}`, hint);
    };
    const top: unknown[] = [];
    // The containers that have begun and not yet ended, with the innermost last.
    const open: (JsonObject | unknown[])[] = [top];
    let key = "";
    const innermost = () => open.at(-1) ?? top;
    const add = (value: unknown) => {
      const parent = innermost();
      if (Array.isArray(parent)) parent.push(value);
      else parent[key] = value;
    };
    const begin = (container: JsonObject | unknown[], line: number) => {
      if (open.length > LIMITS.configDepth) refuse(line, `nested over ${LIMITS.configDepth} deep`, "Flatten it");
      add(container);
      open.push(container);
    };
    const end = () => {
      open.pop();
    };
    visit(this.text, {
      onObjectBegin: (_offset, _length, line) => begin(Object.create(null), line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectEnd: end,
      onArrayEnd: end,
      onLiteralValue: add,
      onObjectProperty: (name, _offset, _length, line) => {
        if (name in innermost()) refuse(line, `the key "${name}" appears twice`, "Keep one of the two");
        key = name;
      },
      onError: (code, offset, _length, line, column) => {
        const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase();
        refuse(line, `not valid JSON at column ${column + 1}: ${problem}`, this.#syntaxHint(offset));
      },
    }, { allowTrailingComma: true });
    return isJsonObject(top[0]) ? top[0] : refuse(0, "this must be a JSON object", "Wrap the keys in { and }");
  }

  #syntaxHint(offset: number): string {
    if (this.text.trim() === "") return "The file is empty; fill it in, or delete it";
    const scanner = createScanner(this.text, true);
    scanner.setPosition(offset);
    scanner.scan();
    const found = this.text.slice(offset, scanner.getPosition());
    if (/^['‘’“”]/.test(found)) return "Put text in straight double quotes";
    if (/^(#|;)/.test(found)) return "Start a comment with //";
    if (/^(<<<<<<<|=======)/.test(found)) return "Resolve the merge conflict in this file";
    if (/^(true|false|none|null)$/i.test(found)) return "Write true, false and null in lower case";
    if (/^".*\\/.test(found)) return "Write a backslash inside text as \\\\";
    return "Fix the JSON there; comments and trailing commas are allowed";
  }
}

/** As in `gates[0].argv`. */
export function formatKeyPath(path: KeyPath): string {
  return path.map((key, index) => {
    if (typeof key === "number") return `[${key}]`;
    return index === 0 ? key : `.${key}`;
  }).join("");
}

export function valueAt(value: unknown, path: KeyPath): unknown {
  return path.reduce((parent, key) => (parent as Record<string | number, unknown> | null | undefined)?.[key], value);
}
