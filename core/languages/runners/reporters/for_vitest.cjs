// Wraps the method by which Vitest runs its files, since --reporter would displace the project's.
"use strict";
const Module = require("module");
const { pathToFileURL } = require("url");
const { main, offered, wrap } = require("./recorder.cjs");

const names = (task) => (task && !task.filepath ? [...names(task.suite), task.name] : []);

// False if a test never came to its end, as when its worker died.
function record(recorder, file, task, hookFailed) {
  const { state, errors } = task.result || {};
  const write = (outcome) => recorder.write(outcome, file.filepath, names(task));
  if (task.tasks) {
    if (errors?.length) write(task === file && !task.tasks.length ? "unloaded" : "failed");
    const stopped = hookFailed || errors?.length;
    return task.tasks.map((inner) => record(recorder, file, inner, stopped)).every(Boolean);
  }
  if (state === "fail") write("failed");
  else if (state === "pass") write(task.fails ? "skipped" : "passed");
  // Vitest calls a test skipped when the hook before it failed.
  else if (hookFailed) write("failed");
  else if (state === "skip" || task.mode === "skip" || task.mode === "todo") write("skipped");
  else return false;
  return true;
}

async function runFiles(recorder, vitest, run, files, ...rest) {
  for (const { config } of [vitest, ...vitest.projects]) {
    config.bail = 0;
    if (recorder.narrowed) config.passWithNoTests = true;
  }
  const coverage = vitest.coverageProvider?.options;
  if (coverage && recorder.narrowed) coverage.thresholds = undefined;
  const complete = new Map();
  const finish = (file) => complete.has(file.id) || complete.set(file.id, record(recorder, file, file));
  // Before version 3 these are not called, and all is recorded at the end.
  vitest.reporters.push({
    onTestCaseReady: ({ task }) => recorder.write("running", task.file.filepath, names(task)),
    onTestModuleEnd: ({ task }) => void finish(task),
  });
  recorder.begin();
  const wanted = files.filter((file) => recorder.wants(file.moduleId || file[1]));
  const result = await run(wanted, ...rest);
  vitest.state.getFiles().forEach(finish);
  if (!vitest.config.dangerouslyIgnoreUnhandledErrors) {
    for (const error of vitest.state.getUnhandledErrors()) recorder.write("failed", error?.VITEST_TEST_PATH);
  }
  if ([...complete.values()].every(Boolean)) recorder.end();
  return result;
}

if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(main)) {
  const recorder = offered();
  recorder.hide();
  globalThis[Symbol.for("gitbeat")] = (Vitest) => {
    const original = Vitest.prototype.runFiles;
    wrap(Vitest.prototype, "runFiles", function (run, ...rest) {
      Vitest.prototype.runFiles = original;
      return runFiles(recorder, this, run, ...rest);
    });
  };
  if (Module.registerHooks) Module.registerHooks(require("./vitest_loader.cjs"));
  else Module.register?.(pathToFileURL(require.resolve("./vitest_loader.cjs")));
}
