// Times commands, and prints each ratio beside its target.

const WARM_UP_ROUNDS = 3;
const MEMORY_TARGET_MB = 150;
export const ROUNDS = Number(Deno.args[0] ?? 31);

/** Median milliseconds of each case. The cases take turns, so that a busy moment slows them all alike. */
export function medians(folder, cases, rounds = ROUNDS) {
  const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const [name, { argv, before }] of Object.entries(cases)) {
      before?.(round);
      const command = folder.command(argv);
      const startedAt = performance.now();
      const { code, stdout, stderr } = command.outputSync();
      const elapsed = performance.now() - startedAt;
      if (code !== 0) {
        throw new Error(
          `${name} exited with ${code}: ${[stdout, stderr].map((bytes) => new TextDecoder().decode(bytes))}`,
        );
      }
      if (round >= 0) samples[name].push(elapsed);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
}

function median(times) {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];
}

/**
 * The median elapsed and CPU milliseconds of each case, children included, after one round to warm up. Other work on the
 * machine disturbs CPU time less. Bash adds its own start to neither.
 */
export function timesOf(cases, rounds) {
  const samples = cases.map(() => []);
  for (let round = -1; round < rounds; round++) {
    for (const [at, { folder, argv, before, code = 0 }] of cases.entries()) {
      before();
      const result = folder.exec(["bash", "-c", 'TIMEFORMAT="%3R %3U %3S"; time "$@"', "bash", ...argv]);
      if (result.code !== code) throw new Error(`${argv.join(" ")} exited with ${result.code}: ${result.stderr}`);
      const [elapsed, user, system] = result.stderr.trimEnd().split("\n").at(-1).split(" ").map(Number);
      if (round >= 0) samples[at].push({ elapsed: 1000 * elapsed, cpu: 1000 * (user + system) });
    }
  }
  return samples.map((times) => ({
    elapsed: median(times.map(({ elapsed }) => elapsed)),
    cpu: median(times.map(({ cpu }) => cpu)),
  }));
}

/** The peak resident size, in MB, of the largest process. Undefined without GNU time. */
export function peakMegabytes(folder, argv) {
  try {
    const kibibytes = /^peak (\d+)$/m.exec(folder.exec(["time", "-f", "peak %M", ...argv]).stderr)?.[1];
    return kibibytes && kibibytes * 1024 / 1e6;
  } catch {
    return undefined;
  }
}

export function emptyDeno(box) {
  return { argv: [Deno.execPath(), "run", "--no-config", box.at(".").write({ "empty.js": "" }).path("empty.js")] };
}

/** The median of one case, and the floor: `git status` plus an empty Deno start. */
export function againstFloor(repo, measured) {
  const status = { argv: ["git", "status", "--porcelain=v2", "-uall"] };
  const times = medians(repo, { status, deno: emptyDeno(repo.box), measured });
  return [times.measured, times.status + times.deno];
}

export function verdict(holds) {
  return holds ? "met" : "MISSED";
}

export function report(name, time, against, target, memory) {
  const ratio = time / against;
  const speed = `${time.toFixed(0)} ms / ${against.toFixed(0)} ms = ${ratio.toFixed(2)}`;
  const peak = memory ? `peak ${memory.toFixed(0)} MB: ${verdict(memory < MEMORY_TARGET_MB)}` : "";
  const outcome = target ? `target ${target}: ${verdict(ratio <= target)}` : "";
  console.log(`${name.padEnd(52)}${speed.padEnd(26)}${outcome.padEnd(21)}${peak}`.trimEnd());
}
