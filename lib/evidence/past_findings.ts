// Every finding that the repository has had, on any branch, from which rules are suggested.

import type { Finding, Location } from "../store/formats/finding.ts";
import type { EvidenceStore } from "./evidence_store.ts";
import { shownId } from "./finding_ids.ts";

export interface PastFinding extends Pick<Finding, "id" | "source" | "problem" | "rule"> {
  location: Location;
}

/** Oldest first. Duplicates, and what was dismissed or rejected, were no mistakes, and are left out. */
export async function pastFindings(store: EvidenceStore): Promise<PastFinding[]> {
  const found = new Map<string, PastFinding>();
  const setAside = new Set<string>();
  const add = (finding: Finding, location: Location) => {
    const { source, problem, rule } = finding;
    found.set(finding.id, {
      id: shownId(finding, { worktree: store.worktree, acceptance: null }),
      source,
      problem,
      rule,
      location,
    });
  };
  for (const fact of await store.loadAllFindings()) {
    if (fact.kind === "gate-run") {
      for (const { finding, location } of fact.fixed) add(finding, location);
      for (const { finding, place } of fact.reported) add(finding, place.location);
    } else if (fact.kind === "ruling") {
      for (const { finding, decision } of fact.rulings) {
        if (decision === "reopened" || decision === "confirmed") setAside.delete(finding.id);
        else setAside.add(finding.id);
      }
    } else {
      const closed = fact.fixes.flatMap(({ closed }) => closed);
      const locations = new Map(
        [...closed, ...fact.mentions.map(({ id, place }) => ({ id, ...place }))].map((
          { id, location },
        ) => [id, location]),
      );
      for (const finding of fact.raised) add(finding, locations.get(finding.id) ?? { file: null, line: null });
      for (const { id, same_place } of fact.mentions) if (same_place) setAside.add(id);
    }
  }
  return [...found].flatMap(([id, finding]) => setAside.has(id) ? [] : [finding]);
}
