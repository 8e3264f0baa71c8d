// Reads the commands and jobs that Lefthook runs before a commit or a push as tasks.

import * as v from "valibot";
import { matchAny, normalisePath } from "../../glob.ts";
import type { Project } from "../project.ts";
import type { Task } from "./task.ts";

interface Job {
  name?: string;
  run?: string;
  script?: string;
  root?: string;
  glob?: string | string[];
  exclude?: string | string[];
  skip?: unknown;
  group?: { jobs: Job[] };
}

const Text = v.optional(v.string());
const Globs = v.optional(v.union([v.string(), v.array(v.string())]));
const Job: v.GenericSchema<Job> = v.object({
  name: Text,
  run: Text,
  script: Text,
  root: Text,
  glob: Globs,
  exclude: Globs,
  skip: v.optional(v.unknown()),
  group: v.optional(v.object({ jobs: v.array(v.lazy(() => Job)) })),
});
const Hook = v.nullish(v.object({
  commands: v.nullish(v.record(v.string(), Job), {}),
  scripts: v.nullish(v.record(v.string(), v.unknown()), {}),
  jobs: v.nullish(v.array(Job), []),
}));
const Config = v.nullish(v.object({ "pre-commit": Hook, "pre-push": Hook }));

export function lefthookTasks(project: Project): Task[] {
  return project.files.filter((path) => /^(\.|\.config\/)?lefthook\.ya?ml$/.test(path)).flatMap((file) => {
    const hooks = Object.values(project.yaml(file, Config) ?? {}).flatMap((hook) => hook ?? []);
    const jobs = hooks.flatMap(({ commands, scripts, jobs }): Job[] => [
      ...Object.entries(commands).map(([name, job]) => ({ ...job, name })),
      ...Object.keys(scripts).map((script) => ({ script })),
      ...jobs,
    ]);
    return jobs.flatMap((job) => tasksOf(job, file));
  });
}

function tasksOf(job: Job, file: string): Task[] {
  const { group, root = "", glob, exclude } = job;
  if (job.skip === true) return [];
  if (group) return group.jobs.flatMap((inner) => tasksOf({ root, glob, exclude, ...inner }, file));
  const text = (job.run ?? job.script ?? "").replace(/["']?\{(\w+_)?files\}["']?/g, "");
  const filter = { includes: glob ? matcherOf(glob) : () => true, excludes: matcherOf(exclude ?? []) };
  const lines = text.replace(/\\\n/g, " ").split("\n");
  const name = job.name ?? job.script ?? "a job";
  return [{ runner: "hook", file, name, folder: normalisePath(root).replace(/^\.$/, ""), lines, needs: [], filter }];
}

/** In Lefthook's globs, one star also crosses folders. */
function matcherOf(globs: string | string[]): (path: string) => boolean {
  return matchAny([globs].flat().map((glob) => glob.replace(/\*+/g, "**")));
}
