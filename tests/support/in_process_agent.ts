// A scripted model that answers from the test's own process, since starting Deno for a call costs more than the command
// that makes it. To rereview it is still the user's own command: a shell script, which passes each call on through a
// named pipe. The test can answer only while it waits, so this needs `inProcessScenario`.

import { join } from "node:path";
import { agentAt, finding, honest } from "./scripted_agent.ts";

class ScriptedFailure extends Error {}

/** Like `scriptedAgent`, but `answer` may use the test's variables, and must reach files through the tools it gets. */
export function inProcessAgent(box, answer, name = "agent") {
  const folder = Deno.makeTempDirSync({ dir: box.folder, prefix: `${name}-calls-` });
  const queue = join(folder, "queue");
  box.at(".").must(["mkfifo", queue]);
  box.tool(
    name,
    `call='${folder}'/$$; mkfifo "$call.reply"; cat > "$call"; echo "$$ $(pwd -P)" > '${queue}'
    { read -r code; cat; } < "$call.reply"; exit "$code"`,
  );
  const agent = agentAt(box, name);
  const mistakes = [];

  async function takeCall(line) {
    const [, id, root] = /^(\d+) (.*)$/.exec(line);
    const text = Deno.readTextFileSync(join(folder, id));
    Deno.writeTextFileSync(agent.log, text, { append: true });
    const call = JSON.parse(text);
    let output = "1\n";
    try {
      const reply = await answer(call, toolsFor(call, box.at(".").sub(root.slice(box.folder.length))));
      output = `0\n${typeof reply === "string" ? reply : JSON.stringify(reply)}\n`;
    } catch (error) {
      if (!(error instanceof ScriptedFailure)) mistakes.push(error);
    }
    await Deno.writeTextFile(join(folder, `${id}.reply`), output);
  }

  function toolsFor({ role, packet }, repo) {
    return {
      n: agent.calls(role).length,
      read: (path) => repo.read(path),
      write: (path, text) => repo.write({ [path]: text }),
      sh: (script) => repo.sh(script),
      fail() {
        throw new ScriptedFailure();
      },
      finding,
      verdicts: (state) =>
        packet.previous_findings.filter((f) => f.state !== "dismissed").map(({ id }) => ({ id, state })),
    };
  }

  forEachLine(queue, takeCall);
  box.beforeRemoval.push(() => {
    Deno.writeTextFileSync(queue, "\n");
    // A mistake in the script must not pass for a failure of the agent that the test expects.
    if (mistakes.length > 0) throw mistakes[0];
  });
  return agent;
}

/**
 * Makes `honest` the agent of every role in the sandbox. A test may set its `twist`, a function that gets each reply with
 * its call, and changes the reply.
 */
export function honestAgent(box) {
  const agent = inProcessAgent(box, async (call, tools) => {
    const reply = honest(call, tools);
    await agent.twist?.(reply, call);
    return reply;
  });
  box.env.REREVIEW_AGENT = agent.path;
  return agent;
}

/** Ends at an empty line. The pipe is opened for writing too, so that it outlasts each writer. */
async function forEachLine(path, take) {
  using pipe = Deno.openSync(path, { read: true, write: true });
  const buffer = new Uint8Array(1 << 16);
  for (;;) {
    const size = await pipe.read(buffer);
    const lines = new TextDecoder().decode(buffer.subarray(0, size)).split("\n").slice(0, -1);
    for (const line of lines) {
      if (line === "") return;
      take(line);
    }
  }
}
