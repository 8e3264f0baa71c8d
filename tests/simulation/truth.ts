// The simulation's own account of every line. A line is one statement with a number in its name, by which it is found
// again however the formatter has broken it up. Nothing here looks at a diff.

export class Truth {
  /** By number: who wrote it, for which task, whether it is committed, and the stage at which it was corrected. */
  lines = new Map();

  constructor(random) {
    this.random = random;
  }

  /** A statement as it is typed, which the formatter gives other quotes, a semicolon and perhaps several lines. */
  write({ task, writer }) {
    const number = this.lines.size + 1;
    this.lines.set(number, { task, writer, isCommitted: false, stage: undefined });
    const words = Array.from({ length: this.random.between(1, 7) }, (_, at) => `'word ${at} of ${number}'`);
    return `export const line${number} = make(${words.join(", ")})\n`;
  }

  /** A line of an earlier task has been merged, and a person's line is no agent's, so neither can be corrected. */
  correct(statement, task) {
    const line = this.lines.get(numberOf(statement));
    if (line.task === task && line.writer) line.stage ??= line.isCommitted ? "before_merge" : "before_commit";
  }

  /** A turn begins or ends, and so a snapshot sees what was corrected up to here. */
  snapshot(task) {
    for (const line of this.#linesOf(task)) line.seenStage = line.stage;
  }

  /** No snapshot ever holds a change by hand that is thrown away before the next turn, so its line counts as thrown away. */
  discard(task) {
    for (const line of this.#linesOf(task)) line.stage = line.seenStage ??= "thrown_away";
  }

  #linesOf(task) {
    return [...this.lines.values()].filter((line) => line.task === task && line.writer);
  }

  commit(task) {
    for (const line of this.#linesOf(task)) line.isCommitted = true;
  }

  revert(task) {
    for (const line of this.#linesOf(task)) line.stage ??= "thrown_away";
  }

  /** With no merge, nothing was corrected before one. */
  abandon(task) {
    for (const line of this.#linesOf(task)) {
      if (line.stage !== "before_commit") line.stage = "thrown_away";
    }
  }

  /** Of the agents' lines that are wanted. */
  counts(isWanted = () => true) {
    const written = [...this.lines.values()].filter((line) => line.writer && isWanted(line));
    const at = (stage) => written.filter((line) => line.stage === stage).length;
    return {
      written: written.length,
      corrected: written.filter(({ stage }) => stage).length,
      before_commit: at("before_commit"),
      before_merge: at("before_merge"),
      thrown_away: at("thrown_away"),
    };
  }
}

export function statementsOf(text) {
  return text.split(/^(?=export )/m).filter(Boolean);
}

function numberOf(statement) {
  return Number(/^export const line(\d+)/.exec(statement)[1]);
}

/** The same seed gives the same numbers. */
export class Random {
  constructor(seed) {
    this.state = seed;
  }

  #next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  }

  chance(share) {
    return this.#next() < share;
  }

  between(least, most) {
    return least + Math.floor(this.#next() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }
}
