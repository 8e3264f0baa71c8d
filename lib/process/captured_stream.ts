// Collects a child's output in bounded memory.

const TAIL_BYTES = 64 * 1024;

/** A child's output: its start up to a cap, its end, and its full size. */
export class CapturedStream {
  bytes = 0;
  readonly #cap: number;
  readonly #head: Uint8Array[] = [];
  readonly #tail: Uint8Array[] = [];
  #tailBytes = 0;

  constructor(cap: number) {
    this.#cap = cap;
  }

  get truncated(): boolean {
    return this.bytes > this.#cap;
  }

  add(chunk: Uint8Array): void {
    if (this.bytes < this.#cap) this.#head.push(chunk.subarray(0, this.#cap - this.bytes));
    this.bytes += chunk.length;
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    // The oldest chunk goes once the others hold enough without it.
    let [oldest] = this.#tail;
    while (oldest && this.#tailBytes - oldest.length >= TAIL_BYTES) {
      this.#tail.shift();
      this.#tailBytes -= oldest.length;
      oldest = this.#tail[0];
    }
  }

  text(): string {
    return new TextDecoder().decode(concatBytes(this.#head));
  }

  tail(): string {
    return new TextDecoder().decode(concatBytes(this.#tail));
  }
}

export function concatBytes(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(chunks.reduce((total, chunk) => total + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}
