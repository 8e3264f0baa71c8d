// What Deno 1.41 lacks, put in front of the bundle for the test executable alone.

import * as shimCrypto from "node:crypto";

globalThis.process = { getBuiltinModule: (name) => ({ "node:crypto": shimCrypto })[name] };
Deno.FsFile.prototype.tryLockSync = function (exclusive) {
  this.lockSync(exclusive);
  return true;
};
// `Deno.build` is frozen, so the test points the bundle's one use of `Deno.build.standalone` here.
globalThis.isTestExecutable = true;
