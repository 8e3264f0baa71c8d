// The permissions with which Deno runs this program, however it is installed.

/** Gates and agents are the user's own programs, so running is unscoped. */
export const PERMISSIONS = ["--allow-read", "--allow-write", "--allow-env", "--allow-run", "--deny-net", "--deny-ffi"];
