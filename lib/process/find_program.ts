// Looks a program up on the PATH, as a shell would. A team shares its gates, so Windows also finds what was named on
// another system: a script, `sh`, or a program of a Python environment.

export type Environment = Readonly<Record<string, string>>;

export const ON_WINDOWS = Deno.build.os === "windows";

export interface SearchPlace {
  cwd: string;
  env: Environment;
  /** Whose rules apply. The default is this system's. */
  onWindows?: boolean;
}

const WINDOWS_SUFFIXES = [".exe", ".cmd", ".bat", ".com"];
/** A Python environment keeps its programs in `bin`, and on Windows in `Scripts`. */
const ENVIRONMENT_PROGRAM = /^(.*)[/\\](?:bin|Scripts)[/\\]([^/\\]+)$/;

/** The file that running `name` in `cwd` would start, if there is one. */
export function findProgram(name: string, { cwd, env, onWindows = ON_WINDOWS }: SearchPlace): string | undefined {
  const absolute = (path: string) => /^([/\\]|[A-Za-z]:)/.test(path) ? path : `${cwd}/${path}`;
  const search = (stems: string[]) => onWindows ? firstOnWindows(stems) : stems.find(isExecutable);
  if (/[/\\]/.test(name)) return search([absolute(name)]) ?? search(inOwnLayout(absolute(name), onWindows));
  const folders = (env.PATH ?? env.Path ?? "").split(onWindows ? ";" : ":").filter(Boolean).map(absolute);
  const searchIn = (folders: string[], name: string) => search(folders.map((folder) => `${folder}/${name}`));
  const found = searchIn(folders, name);
  if (found || !onWindows) return found;
  // Git for Windows puts only its `cmd` folder on the PATH, and keeps `sh` and `bash` in `bin` beside that.
  const gitsOwn = searchIn(folders, "git")?.replace(/[/\\](cmd|(mingw|clang)\w+[/\\]bin)[/\\]*git\.exe$/i, "/bin");
  return gitsOwn ? searchIn([gitsOwn], name) : undefined;
}

/** The file and arguments that start `argv`. Windows knows nothing of `#!`, so there git's `sh` starts a script. */
export function findCommand([name = "", ...args]: readonly string[], place: SearchPlace): string[] | undefined {
  const program = findProgram(name, place);
  if (!program) return undefined;
  if (!(place.onWindows ?? ON_WINDOWS) || hasWindowsSuffix(program)) return [program, ...args];
  const sh = findProgram("sh", place);
  return sh ? [sh, "-c", 'exec "$0" "$@"', program, ...args] : undefined;
}

/** The path as this system lays out a Python environment. None for a path that is not in one. */
function inOwnLayout(path: string, onWindows: boolean): string[] {
  const [, environment, program] = ENVIRONMENT_PROGRAM.exec(path) ?? [];
  if (!environment || !statOf(`${environment}/pyvenv.cfg`)) return [];
  return [`${environment}/${onWindows ? "Scripts" : "bin"}/${program}`];
}

/** A script comes last, because npm puts one beside each `.cmd` file. */
function firstOnWindows(stems: readonly string[]): string | undefined {
  const withSuffixes = (stem: string) => hasWindowsSuffix(stem) ? stem : WINDOWS_SUFFIXES.map((end) => stem + end);
  return stems.flatMap(withSuffixes).find((path) => statOf(path)?.isFile) ?? stems.find(isScript);
}

function hasWindowsSuffix(path: string): boolean {
  return WINDOWS_SUFFIXES.some((suffix) => path.toLowerCase().endsWith(suffix));
}

function isScript(path: string): boolean {
  if (!statOf(path)?.isFile) return false;
  try {
    using file = Deno.openSync(path);
    const start = new Uint8Array(2);
    file.readSync(start);
    return new TextDecoder().decode(start) === "#!";
  } catch {
    return false;
  }
}

function isExecutable(path: string): boolean {
  const info = statOf(path);
  return info?.isFile === true && ((info.mode ?? 0) & 0o111) !== 0;
}

function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}
