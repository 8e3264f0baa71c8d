// Runs a command by calling the library's `main` in the test's own process, against real git and the sandbox's home.
// That takes a third of the time of starting the bundle, so it suits edge cases. The methods are those of a Folder, but
// each that runs rereview must be awaited.
//
// These need the bundle, and so `scenario`: signals and kills, another user, Deno's permissions, commands at once, a
// relative --repo, pruning (which waits until every earlier command's process has ended), and whatever starts or names
// the program itself (`setup`, `enable`, an analysis in the background).

import assert from "node:assert/strict";
import { main } from "../../lib/cli/main.ts";
import { concatBytes } from "../../lib/process/captured_stream.ts";
import { expectExit, Folder, resultOf, Sandbox } from "./sandbox.ts";

let isRunning = false;

export class InProcessFolder extends Folder {
  /** The same folder, where every stream claims to be a terminal, and `answers` are typed in turn. */
  atTerminal(...answers) {
    return this.with({ answers });
  }

  async run(...args) {
    const { env, input = "", uid, permissions, answers } = this.options;
    const isTerminal = () => answers !== undefined;
    assert.ok(uid === undefined && permissions === undefined, "another user, or other permissions, need a process");
    assert.ok(!isRunning, "the command before this one was not awaited");
    const [stdout, stderr] = [[], []];
    const variables = { ...this.box.env, ...env };
    // Each test file has a `Deno` of its own, but all share the real folder and variables, so those must not change.
    const restore = replaceProperties(Deno, {
      cwd: () => Deno.realPathSync(this.root),
      env: { toObject: () => ({ ...variables }), get: (name) => variables[name] },
      stdin: {
        isTerminal,
        readable: ReadableStream.from([new TextEncoder().encode(input)]),
        readSync: (buffer) => new TextEncoder().encodeInto(`${answers.shift() ?? ""}\n`, buffer).written,
      },
      stdout: writeInto(stdout, isTerminal),
      stderr: writeInto(stderr, isTerminal),
    });
    isRunning = true;
    try {
      const code = await main(args);
      return resultOf({ code, stdout: concatBytes(stdout), stderr: concatBytes(stderr) });
    } finally {
      isRunning = false;
      restore();
    }
  }

  async expect(code, ...args) {
    return expectExit(code, args, await this.run(...args));
  }

  /** Runs a command that a result names as the next step, as a shell would read it, and returns its JSON. */
  async follow(code, commandLine) {
    const [program, ...args] = this.sh(`printf '%s\\n' ${commandLine}`).split("\n");
    assert.equal(program, "rereview");
    return await this.json(code, ...args);
  }

  async snapshot(...args) {
    return (await this.expect(0, "snapshot", ...args)).json;
  }

  async json(code, ...args) {
    return (await this.expect(code, ...args, "--json")).json;
  }

  async gate(code, ...args) {
    return (await this.expect(code, "gate", ...args)).json;
  }
}

export class InProcessSandbox extends Sandbox {
  at(name) {
    return inProcess(super.at(name));
  }
}

/** The same folder, with its commands run in this process. */
export function inProcess({ box, root, options }) {
  return new InProcessFolder(box, root, options);
}

/** Like `scenario`, with every command run in this process. */
export function inProcessScenario(name, body) {
  Deno.test(name, async () => {
    using box = new InProcessSandbox();
    await body(box);
  });
}

function writeInto(chunks, isTerminal) {
  return {
    isTerminal,
    writeSync(bytes) {
      chunks.push(bytes.slice());
      return bytes.length;
    },
  };
}

/** Returns a function that puts the old properties back. */
function replaceProperties(target, values) {
  const before = {};
  for (const [name, value] of Object.entries(values)) {
    before[name] = Object.getOwnPropertyDescriptor(target, name);
    Object.defineProperty(target, name, { value, configurable: true });
  }
  return () => Object.defineProperties(target, before);
}
