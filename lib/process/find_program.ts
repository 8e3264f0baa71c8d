// Looks a program up on the PATH, as a shell would.

export type Environment = Readonly<Record<string, string>>;

export const ON_WINDOWS = Deno.build.os === "windows";

/** The file that running `name` in `cwd` would start, if there is one. */
export function findProgram(name: string, where: { cwd: string; env: Environment }): string | undefined {
  const { cwd, env } = where;
  const absolute = (path: string) => /^([/\\]|[A-Za-z]:)/.test(path) ? path : `${cwd}/${path}`;
  const folders = (env.PATH ?? env.Path ?? "").split(ON_WINDOWS ? ";" : ":").filter(Boolean);
  const stems = /[/\\]/.test(name) ? [name] : folders.map((folder) => `${folder}/${name}`);
  const suffixes = ON_WINDOWS && !/\.(exe|cmd|bat|com)$/i.test(name) ? [".exe", ".cmd", ".bat", ".com"] : [""];
  return stems.flatMap((stem) => suffixes.map((suffix) => absolute(stem + suffix))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const info = Deno.statSync(path);
    return info.isFile && (ON_WINDOWS || ((info.mode ?? 0) & 0o111) !== 0);
  } catch {
    return false;
  }
}
