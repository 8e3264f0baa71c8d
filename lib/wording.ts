// Pieces of messages: counts, lists, shell words, and suggestions for a misspelt name.

/** "1 file", "2 files". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** A comma-separated list that says how many it leaves out. */
export function someOf(items: readonly string[], shown = 5): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One argument as the user must type it on this system. */
export function shellWord(word: string): string {
  return Deno.build.os === "windows" ? windowsWord(word) : posixWord(word);
}

/** One argument in a script that `sh` reads, on any system. */
export function posixWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One argument for PowerShell, cmd.exe and Git Bash alike. Where no spelling suits all three, it is PowerShell's. */
export function windowsWord(word: string): string {
  if (/^(\w[\w+=:./-]*|[./][\w./-]*|-[\w=-]*)$/.test(word)) return word;
  // PowerShell takes curly quotes for straight ones.
  if (!/["“”„$`%!]|\\(\\|$)/.test(word)) return `"${word}"`;
  return `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
}

/** The known word that `word` is most likely a misspelling of. */
export function closestWord(word: string, known: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 100);
  const tolerance = Math.max(1, Math.floor(typed.length / 3));
  return known
    .map((candidate) => ({ candidate, distance: editDistance(typed, candidate.toLowerCase()) }))
    .filter(({ distance }) => distance <= tolerance)
    .sort((a, b) => a.distance - b.distance)[0]?.candidate;
}

/** Two letters in the wrong order count as one slip. */
function editDistance(a: string, b: string): number {
  // `table[row][column]` is the distance between that many letters of `a` and that many of `b`.
  const table = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  const distance = (row: number, column: number) => table[row]?.[column] ?? Infinity;
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    table.push(current);
    for (let column = 1; column <= b.length; column++) {
      const substitution = distance(row - 1, column - 1) + (a[row - 1] === b[column - 1] ? 0 : 1);
      const isSwap = row > 1 && column > 1 && a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      const swap = isSwap ? distance(row - 2, column - 2) + 1 : Infinity;
      current.push(Math.min(substitution, swap, distance(row - 1, column) + 1, distance(row, column - 1) + 1));
    }
  }
  return distance(a.length, b.length);
}

/** The hint for a word that is none of `choices`. */
export function chooseFrom(given: string, choices: readonly string[]): string {
  const closest = closestWord(given, choices);
  if (closest) return `Did you mean "${closest}"?`;
  return choices.length ? `Use one of: ${choices.join(", ")}` : "None is defined; remove it";
}
