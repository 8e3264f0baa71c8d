// A model that is only a script, reached as the user's own command.

import { join } from "node:path";

/**
 * `answer` runs in the agent's process, at the repository's root, so it can use no variable from the test. It gets the
 * call, and `{ n, read, write, fail, finding, verdicts }`, where `n` counts the calls of this role so far, from 1, and
 * `fail` exits with 1.
 */
export function scriptedAgent(box, answer, name = "agent") {
  const agent = agentAt(box, name);
  const script = join(box.folder, `${name}.js`);
  Deno.writeTextFileSync(
    script,
    // Deno loads its streams on first use, which would cost a third of this script's time.
    `const [buffer, decoder] = [new Uint8Array(1 << 16), new TextDecoder()];
    let input = "";
    for (let size; (size = Deno.stdin.readSync(buffer)) !== null;) {
      input += decoder.decode(buffer.subarray(0, size), { stream: true });
    }
    const call = JSON.parse(input);
    const log = ${JSON.stringify(agent.log)};
    Deno.writeTextFileSync(log, JSON.stringify(call) + "\\n", { append: true });
    const n = Deno.readTextFileSync(log).split("\\n").filter((line) => line.startsWith('{"role":"' + call.role)).length;
    const reply = await (${answer})(call, {
      n,
      read: (path) => Deno.readTextFileSync(path),
      write: (path, text) => Deno.writeTextFileSync(path, text),
      fail: () => Deno.exit(1),
      finding: ${finding},
      verdicts: (state) => call.packet.previous_findings.filter((f) => f.state !== "dismissed").map(({ id }) => ({ id, state })),
    });
    console.log(typeof reply === "string" ? reply : JSON.stringify(reply));`,
  );
  box.tool(name, `exec '${box.deno}' run --no-config --allow-read --allow-write --allow-env --allow-run '${script}'`);
  return agent;
}

/** How to name the sandbox's agent `name` to rereview, and the calls that it has logged. */
export function agentAt(box, name) {
  const [path, log] = [join(box.folder, "bin", name), join(box.folder, `${name}.jsonl`)];
  Deno.writeTextFileSync(log, "", { append: true });
  return {
    path,
    log,
    flag: ["--agent", path],
    calls: (role) =>
      Deno.readTextFileSync(log).split("\n").filter(Boolean).map((line) => JSON.parse(line))
        .filter((call) => !role || call.role === role),
  };
}

export function finding(file, line, problem = "It is wrong", severity = "high") {
  return { severity, location: { file, line }, problem, reason: "The script says so" };
}

/** Reports each line of `a.js` that holds BUG, and repairs them all. */
export function bugHunter({ role, packet }, { read, write, finding }) {
  if (role === "producer") {
    write("a.js", read("a.js").replaceAll("BUG", "ok"));
    return { summary: "Replaced BUG" };
  }
  const lines = read("a.js").split("\n");
  const isBug = (line) => lines[line - 1]?.includes("BUG");
  const known = packet.previous_findings;
  return {
    findings: [
      ...known.filter(({ state }) => state !== "dismissed").map(({ id, location }) => ({
        id,
        state: isBug(location.line) ? "persists" : "fixed",
      })),
      ...lines.flatMap((_, at) =>
        isBug(at + 1) && !known.some(({ location }) => location.line === at + 1) ? [finding("a.js", at + 1)] : []
      ),
    ],
  };
}

/**
 * Fills every role, and is right about every file. As reviewer it reports each line with BUG and a digit in the files of
 * its packet, with that word as the problem. As producer it repairs what it is given, as owner it confirms it, and as
 * evaluator it finds every criterion met, and resolves what is gone.
 */
export function honest({ role, packet }, { read, write, finding }) {
  const textOf = (path) => {
    try {
      return read(path);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.IsADirectory) return "";
      throw error;
    }
  };
  const isThere = ({ location, problem }) => textOf(location.file).includes(problem);
  if (role === "producer") {
    for (const { location: { file }, problem } of packet.findings) write(file, read(file).replace(problem, "fine"));
    return { summary: "Repaired" };
  }
  if (role === "owner") {
    return { dispositions: packet.findings.map(({ id }) => ({ id, disposition: "confirmed", reason: "It is there" })) };
  }
  if (role === "evaluator") {
    return {
      criteria: packet.criteria.map(({ id }) => ({ id, result: "met", evidence: "Seen" })),
      resolved: packet.findings.filter((known) => !isThere(known)).map(({ id }) => id),
      findings: [],
    };
  }
  const known = packet.previous_findings;
  const findings = known.filter(({ state }) => state !== "dismissed")
    .map((earlier) => ({ id: earlier.id, state: isThere(earlier) ? "persists" : "fixed" }));
  for (const { path } of packet.reviewer === "code-review:spec" ? [] : packet.target.files) {
    for (const [at, line] of textOf(path).split("\n").entries()) {
      const bug = /BUG\d/.exec(line)?.[0];
      if (bug && !known.some(({ problem }) => problem === bug)) findings.push(finding(path, at + 1, bug));
    }
  }
  return { findings };
}

export function states({ findings }) {
  return Object.fromEntries(findings.map(({ id, state, dismissed }) => [id, dismissed ? "dismissed" : state]));
}
