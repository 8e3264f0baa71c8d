// A cache that one run hands to the next.

/** Answers from an earlier run. Only what this run uses or adds is kept for the next, so it never grows stale or large. */
export class Memo<T> {
  readonly kept = new Map<string, T>();
  /** It holds something that the earlier run did not. */
  grew = false;

  constructor(readonly earlier: Readonly<Record<string, T>> = {}) {}

  get(key: string): T | undefined {
    const value = this.kept.get(key) ?? (Object.hasOwn(this.earlier, key) ? this.earlier[key] : undefined);
    if (value !== undefined) this.kept.set(key, value);
    return value;
  }

  set(key: string, value: T): void {
    this.kept.set(key, value);
    this.grew = true;
  }
}
