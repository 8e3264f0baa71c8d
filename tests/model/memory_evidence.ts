// What the pure rules are given in place of git and the disk: subjects, and a store of facts.

import { findingIdsIn, findingKey, keysOf, keysOfSubstance, keysWantedBy } from "../../lib/evidence/fact_keys.ts";
import { isUnrelatedWork } from "../../lib/evidence/unrelated_work.ts";
import { diffLines } from "./line_diff.ts";
import { changedPaths, linesOf } from "./planted.ts";

export class MemoryObjects {
  #versions = new Map();
  #lines = new Map();
  #hunks = new Map();

  subjectOf(baseCommit, files) {
    const base = String(baseCommit.number);
    const changes = changedPaths(baseCommit.files, files).map((path) => (
      { path, from: this.#versionOf(baseCommit.files[path]), to: this.#versionOf(files[path]) }
    ));
    return {
      id: `${base} ${changes.map(({ path, to }) => `${path}=${to?.oid}`)}`,
      base,
      target: null,
      changes,
      changeOf: (path) => changes.find((change) => change.path === path),
      versionAt: (path) => this.#versionOf(files[path]),
      hasFolder: (path) => path === "src",
      renamedTo: (_path, version) => this.#mostAlike(version, changes.filter(({ from }) => !from)),
      lines: (version) => this.#linesOf(version),
      hunks: (from, to) => this.#hunksBetween(from, to),
    };
  }

  /** Only the lines that are removed and added. */
  diffOf(changes) {
    return changes.flatMap(({ from, to }) =>
      this.#hunksBetween(from, to).flatMap(({ at, removed, newAt, added }) => [
        ...this.#linesOf(from).slice(at, at + removed).map((line) => `-${line}`),
        ...this.#linesOf(to).slice(newAt, newAt + added).map((line) => `+${line}`),
      ])
    ).join("\n");
  }

  #versionOf(text) {
    if (text === undefined) return null;
    if (!this.#versions.has(text)) {
      const oid = `v${this.#versions.size}`;
      this.#versions.set(text, { mode: "100644", oid });
      this.#lines.set(oid, linesOf(text));
    }
    return this.#versions.get(text);
  }

  #linesOf(version) {
    return version ? this.#lines.get(version.oid) : [];
  }

  #hunksBetween(from, to) {
    const key = `${from?.oid} ${to?.oid}`;
    if (!this.#hunks.has(key)) this.#hunks.set(key, diffLines(this.#linesOf(from), this.#linesOf(to)));
    return this.#hunks.get(key);
  }

  /** As in git, a renamed file keeps at least half of its content. */
  #mostAlike(version, added) {
    const lines = this.#linesOf(version);
    const scored = added.map(({ path, to }) => {
      const other = this.#linesOf(to);
      const share = lines.filter((line) => other.includes(line)).length / Math.max(lines.length, other.length);
      return { path, share };
    });
    return scored.filter(({ share }) => share >= 0.5).sort((a, b) => b.share - a.share)[0]?.path;
  }
}

/** It selects facts by their keys, as EvidenceStore does, so a key that is missing loses a finding here too. */
export class MemoryFacts {
  #entries = [];
  #lastFindingNumber = 0;
  /** Changes whenever `load` could give another answer. */
  revision = 0;

  /** Returns the fact's number. */
  append(fact) {
    const number = this.#entries.length + 1;
    this.#entries.push({ fact: { ...fact, number }, keys: keysOf(fact), isLost: false });
    this.#lastFindingNumber += fact.raised?.length ?? 0;
    this.revision++;
    return number;
  }

  lose(choose) {
    const entry = choose(this.#entries.filter(({ isLost }) => !isLost));
    if (!entry) return false;
    entry.isLost = true;
    this.revision++;
    return true;
  }

  load(subject, policy) {
    const wanted = keysWantedBy(subject, policy);
    // The store skips other work's readings only when they are large. Here they all are.
    const isSkipped = ({ fact, isLost }) =>
      !isLost && fact.kind === "reading" && fact.loop !== policy.loop && isUnrelatedWork(subject, fact.changes);
    const reached = new Set(
      this.#entries.filter((entry) => entry.keys.some((key) => wanted.has(key)) && !isSkipped(entry)),
    );
    for (const { fact, isLost } of reached) {
      const findingKeys = isLost ? [] : findingIdsIn(fact).map(findingKey);
      for (const entry of this.#entries) if (findingKeys.some((key) => entry.keys.includes(key))) reached.add(entry);
    }
    const chosen = this.#entries.filter((entry) => reached.has(entry));
    const lost = chosen.filter(({ isLost }) => isLost);
    const isDoubted = ({ fact, keys }) =>
      lost.some((loss) =>
        loss.fact.kind === fact.kind && loss.fact.number > fact.number &&
        keysOfSubstance(fact.kind, loss.keys).some((key) => keys.includes(key))
      );
    return {
      facts: chosen.filter(({ isLost }) => !isLost).map(({ fact }) => fact),
      doubted: new Set(chosen.filter(isDoubted).map(({ fact }) => fact.number)),
      newestLost: lost.at(-1)?.fact.number ?? 0,
      lastFindingNumber: this.#lastFindingNumber,
    };
  }
}
