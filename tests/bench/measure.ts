const WARM_UP_ROUNDS = 3;

/** Median milliseconds of each case. The cases take turns, so that a busy moment slows them all alike. */
export function medians(folder, cases, rounds) {
  const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const [name, { argv, before }] of Object.entries(cases)) {
      before?.(round);
      const command = folder.command(argv);
      const startedAt = performance.now();
      const { code, stderr } = command.outputSync();
      const elapsed = performance.now() - startedAt;
      if (code !== 0) throw new Error(`${name} exited with ${code}: ${new TextDecoder().decode(stderr)}`);
      if (round >= 0) samples[name].push(elapsed);
    }
  }
  const median = (times) => times.sort((a, b) => a - b)[Math.floor(times.length / 2)];
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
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
