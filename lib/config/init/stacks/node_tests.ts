// Makes gates of a package's `test` script, without the steps that other gates already run.

import { matchAny } from "../../glob.ts";
import { scriptsIn } from "../commands/package_json.ts";
import { runnerOf, runsOtherPackages, scriptCalledBy } from "../commands/project_commands.ts";
import { type Call, callsIn } from "../commands/shell_line.ts";
import { UNKNOWN } from "../commands/task.ts";
import { isGlob, type ToolCommands } from "../commands/usage.ts";
import { ancestry, type Project } from "../project.ts";
import { hasOwn, removeTool, toolsInside } from "./nesting.ts";
import { localProgram, packageManager } from "./node_install.ts";
import { gateId, type Package, type Tool } from "./package.ts";
import { cannotFail, reportingFor } from "./test_script.ts";

/** With any of these, the steps of a script cannot be run one by one. */
const MORE_THAN_STEPS = /[;|<>`]|(?<!&)&(?!&)|\$[({\w]|(^|\s)(cd|export)\s/;
const TEST_FILE = /(^|\/)(__tests__|tests?)\/.*\.[cm]?[jt]sx?$|[.-](test|spec)\.[cm]?[jt]sx?$/;

interface Step {
  text: string;
  /** The script that it calls and nothing else. */
  script?: string;
}

export function addTestTools(project: Project, commands: ToolCommands, packages: readonly Package[]): void {
  // An outer script that hands over to the inner packages needs to know whether they have gates.
  for (const owner of packages.toReversed()) {
    owner.tools.push(...new TestScript(project, commands, owner, packages).tools());
  }
  for (const owner of packages) {
    const inner = toolsInside(owner, "test", packages);
    const tool = owner.tools.find(({ id }) => id === "test");
    // A runner at the top finds the inner packages' tests too.
    if (!tool?.settings?.parser || inner.length === 0) continue;
    if (hasOwn(project, owner, { inner, files: TEST_FILE })) {
      tool.after = [...tool.after ?? [], ...inner.map((nested) => gateId(nested.owner.folder, "test"))];
    } else {
      removeTool({ owner, tool });
    }
  }
}

class TestScript {
  readonly #scripts: ReadonlyMap<string, string>;
  readonly #manager: string;

  constructor(
    private readonly project: Project,
    private readonly commands: ToolCommands,
    private readonly owner: Package,
    private readonly packages: readonly Package[],
  ) {
    this.#scripts = scriptsIn(project, owner.folder);
    this.#manager = packageManager(project, owner.folder);
  }

  tools(): Tool[] {
    const script = this.#scripts.get("test");
    if (!script || script.includes("no test specified")) return [];
    if (cannotFail(script) && !this.#scripts.has("pretest") && !this.#scripts.has("posttest")) {
      this.owner.testThatCannotFail = script;
      return [];
    }
    const steps = this.#ownSteps({ text: script, script: "test" }, []);
    const tools = steps.map((step) => this.#toolFor(step));
    const after = this.#repeatedGates(steps);
    if (!tools.every((tool) => tool !== undefined)) {
      const whole = { text: script, script: "test" };
      return [{ ...this.#scriptTool("test"), id: "test", after: this.#repeatedGates([whole]) }];
    }
    const handsOver = this.#callsOf({ text: script, script: "test" }).some((call) => this.#isInnerTests(call));
    const named = tools.map((tool, at): Tool => {
      const name = steps[at]?.script;
      const isTests = at === tools.length - 1 && !(handsOver && name?.startsWith("pre"));
      if (isTests) return { ...tool, id: "test" };
      const settings = { ...tool.settings, comment: "A step of the test script." };
      return {
        ...tool,
        id: `test-${name ?? `step-${at + 1}`}`.replace("test-pretest", "pretest"),
        template: "test",
        settings,
      };
    });
    for (const tool of named) {
      tool.after = [...after];
      after.push(gateId(this.owner.folder, tool.id));
    }
    // What the project does before it hands over, such as a build, the inner tests need too.
    const pretest = handsOver ? named.find(({ id }) => id === "pretest") : undefined;
    for (const { tool } of pretest ? toolsInside(this.owner, "test", this.packages) : []) {
      tool.after?.push(gateId(this.owner.folder, "pretest"));
    }
    return named;
  }

  /** The step itself, unless another gate runs some of it. Then, the rest of it. */
  #ownSteps(step: Step, callers: readonly string[]): Step[] {
    const calls = this.#callsOf(step);
    if (!calls.some((call) => this.#isGated(call))) return [step];
    if (calls.every((call) => this.#isGated(call))) return [];
    const { script } = step;
    const text = this.#scripts.get(script ?? "") ?? "";
    if (!script || callers.includes(script) || MORE_THAN_STEPS.test(text)) return [step];
    const around = (name: string): Step[] => this.#scripts.has(name) ? [{ text: name, script: name }] : [];
    const parts = text.split("&&").flatMap((part): Step[] => {
      const [call, second] = this.#parse(part);
      const isPlain = call && !second && Object.keys(call.env).length === 0 && !scriptCalledBy(call)?.args.length;
      const names = isPlain ? this.#scriptsCalledBy(call) : [];
      return names.length > 0 ? names.map((name) => ({ text: name, script: name })) : [{ text: part.trim() }];
    });
    return [...around(`pre${script}`), ...parts, ...around(`post${script}`)]
      .flatMap((part) => this.#ownSteps(part, [...callers, script]));
  }

  /** Every program that a step runs, through any number of scripts. */
  #callsOf({ text, script }: Step, seen = new Set<string>()): Call[] {
    if (script) {
      const names = [`pre${script}`, script, `post${script}`].filter((name) => !seen.has(name));
      for (const name of names) seen.add(name);
      return names.flatMap((name) => this.#callsOf({ text: this.#scripts.get(name) ?? "" }, seen));
    }
    return this.#parse(text).flatMap((call) => {
      const called = scriptCalledBy(call);
      const names = this.#scriptsCalledBy(call);
      if (names.length === 0) return called ? { ...call, words: [called.name, ...called.args] } : call;
      const inner = names.flatMap((name) => this.#callsOf({ text: name, script: name }, seen));
      return inner.map((found) => ({ ...found, words: [...found.words, ...called?.args ?? []] }));
    });
  }

  /** The one that a package manager is told to run, or all that `run-s` and its like are. */
  #scriptsCalledBy(call: Call): string[] {
    const [program = "", ...patterns] = call.words;
    const names = [...this.#scripts.keys()];
    if (runnerOf(program) !== "npm") return names.filter((name) => name === scriptCalledBy(call)?.name);
    // Their single star stops at a colon, as a glob's does at a slash.
    const asPath = (name: string) => name.replaceAll(":", "/");
    const lists = patterns.filter((word) => !word.startsWith("-"))
      .map((pattern) => names.filter((name) => matchAny([asPath(pattern)])(asPath(name))));
    return lists.some((list) => list.length === 0) ? [] : lists.flat();
  }

  #parse(text: string): Call[] {
    try {
      return callsIn(text, this.owner.folder);
    } catch {
      // The reader of the project's commands has already named the file.
      return [{ folder: this.owner.folder, env: {}, launcher: [], words: [UNKNOWN] }];
    }
  }

  #isInnerTests(call: Call): boolean {
    return runsOtherPackages(call) && call.words.includes("test") &&
      toolsInside(this.owner, "test", this.packages).length > 0;
  }

  #isGated(call: Call): boolean {
    return this.#isInnerTests(call) ||
      this.packages.some(({ tools }) =>
        tools.some(({ program, usage }) =>
          program &&
          usage?.commands.some((command) => isSameCall(command, call) && (command.tool !== "tsc" || !mayEmit(command)))
        )
      );
  }

  /** The gates whose findings would fail these steps too. */
  #repeatedGates(steps: readonly Step[]): string[] {
    const { project, owner: { folder } } = this;
    const calls = steps.flatMap((step) => this.#callsOf(step));
    const tools = this.commands.all.filter((command) => calls.some((call) => isSameCall(command, call)))
      .map(({ tool }) => tool);
    // These check the types of what they load.
    const checksOnLoad = ancestry(folder).some((above) => /"ts-(jest|node)"/.test(project.text(above, "package.json")));
    if (checksOnLoad) tools.push("tsc");
    return [...new Set(tools)].flatMap((id) => ancestry(folder).map((above) => gateId(above, id)));
  }

  /** Undefined for a step that needs a shell. */
  #toolFor({ text, script }: Step): Omit<Tool, "id"> | undefined {
    if (script) return this.#scriptTool(script);
    const [call, second] = this.#parse(text);
    if (!call || second || MORE_THAN_STEPS.test(text) || call.words.some(isGlob)) return undefined;
    const called = scriptCalledBy(call);
    if (called && this.#scripts.has(called.name)) return undefined;
    const [name = "", ...args] = called ? [called.name, ...called.args] : call.words;
    const { project, owner: { folder } } = this;
    const program = name === "node" ? project.fromPath(name) : localProgram(project, folder, name);
    if (!program) return undefined;
    const reporting = reportingFor([name, ...args].join(" "));
    const env = { CI: "true", ...call.env, ...reporting?.settings.env };
    return { program, args: [...args, ...reporting?.args ?? []], settings: { ...reporting?.settings, env } };
  }

  #scriptTool(name: string): Omit<Tool, "id"> {
    const manager = this.#manager;
    // `bun test` would start Bun's own test runner, and not the script.
    const args = name === "test" && manager !== "bun" ? ["test"] : ["run", name];
    // A failing test keeps `posttest` from running, so excusing that test would let the rest pass unchecked.
    const reporting = this.#scripts.has(`post${name}`) ? undefined : reportingFor(this.#scripts.get(name) ?? "");
    // Only npm needs the separator. pnpm would pass it on, and the runner would then read the flags as file names.
    if (reporting?.args.length && manager === "npm") args.push("--");
    args.push(...reporting?.args ?? []);
    return { program: this.project.fromPath(manager), args, settings: reporting?.settings };
  }
}

function isSameCall(one: Call, other: Call): boolean {
  return one.folder === other.folder && String(one.words) === String(other.words);
}

/** The tests may run what it writes, which a gate for tsc does not. */
function mayEmit({ words }: Call): boolean {
  return !words.includes("--noEmit");
}
