// Wraps the method by which Vitest runs its files, since --reporter would displace the project's.
"use strict";
const Module = require("module");
const { pathToFileURL } = require("url");
const loads = require("./loads.cjs");
const { main, offered, wrap } = require("./recorder.cjs");
const workers = require("./vitest_worker.cjs");

const WEIGHTS = { skipped: 0, passed: 1, failed: 2, unloaded: 2 };
const pathOf = (specification) => specification.moduleId || specification[1];

// Each test and group of a file with its names. Before version 2, a task's `suite` may be one that is not in the file.
function* tasksIn(task, names = [], hookFailed = false) {
  yield { task, names, hookFailed };
  const stopped = hookFailed || Boolean(task.result?.errors?.length);
  for (const inner of task.tasks || []) yield* tasksIn(inner, [...names, inner.name], stopped);
}

// Null for a group with nothing to tell, and "unfinished" for a test that never ended, as when its worker died.
function outcomeOf({ task, names, hookFailed }) {
  const { state, errors } = task.result || {};
  if (task.tasks && !errors?.length) return null;
  if (task.tasks) return names.length || task.tasks.length ? "failed" : "unloaded";
  if (state === "fail") return "failed";
  if (state === "pass") return task.fails ? "skipped" : "passed";
  // Vitest calls a test skipped when the hook before it failed.
  if (hookFailed) return "failed";
  return state === "skip" || task.mode === "skip" || task.mode === "todo" ? "skipped" : "unfinished";
}

// Several projects may run one file. Each test is written once, and fails if it fails in any of them.
// Returns false if a test never came to its end.
function record(recorder, path, runs) {
  const tests = new Map();
  let complete = true;
  for (const file of runs) {
    const repeats = new Map();
    for (const each of tasksIn(file)) {
      const outcome = outcomeOf(each);
      if (outcome === "unfinished") complete = false;
      if (!(outcome in WEIGHTS)) continue;
      const title = JSON.stringify(each.names);
      repeats.set(title, (repeats.get(title) || 0) + 1);
      const key = title + repeats.get(title);
      const earlier = tests.get(key);
      if (!earlier || WEIGHTS[outcome] > WEIGHTS[earlier.outcome]) tests.set(key, { outcome, names: each.names });
    }
  }
  for (const { outcome, names } of tests.values()) recorder.write(outcome, path, names);
  return complete;
}

const namesOf = (task) => (task && !task.filepath ? [...namesOf(task.suite), task.name] : []);

// Vite reads the modules in this process, and tests read their data in the workers.
async function watched(vitest, run) {
  // A coverage report reads the sources that no test loaded.
  for (const name of ["generateCoverage", "reportCoverage"]) {
    wrap(vitest.coverageProvider, name, (report, ...rest) => {
      loads.pause();
      return report(...rest);
    });
  }
  loads.watch();
  workers.invite();
  try {
    return await run();
  } finally {
    workers.withdraw();
  }
}

async function runFiles(recorder, vitest, run, files, ...rest) {
  const onlyLists = recorder.onlyLists();
  for (const { config } of [vitest, ...vitest.projects]) {
    if (onlyLists) config.testNamePattern = /(?!)/;
    config.bail = 0;
    if (recorder.narrowed) config.passWithNoTests = true;
  }
  const coverage = vitest.coverageProvider?.options;
  if (coverage && recorder.narrowed) coverage.thresholds = undefined;
  const wanted = files.filter((file) => recorder.wants(pathOf(file)));
  const expected = new Map();
  for (const path of wanted.map(pathOf)) expected.set(path, (expected.get(path) || 0) + 1);
  const runs = new Map(); // by path, and then by id
  const complete = new Map();
  const finish = (path) => complete.has(path) || complete.set(path, record(recorder, path, runs.get(path).values()));
  const add = (file) => runs.set(file.filepath, (runs.get(file.filepath) || new Map()).set(file.id, file));
  // Before version 3 these are not called, and all is recorded at the end.
  vitest.reporters.push({
    onTestCaseReady: ({ task }) => recorder.write("running", task.file.filepath, namesOf(task)),
    onTestModuleEnd({ task }) {
      add(task);
      if (runs.get(task.filepath).size >= expected.get(task.filepath)) finish(task.filepath);
    },
  });
  recorder.begin();
  const result = await watched(vitest, () => run(wanted, ...rest));
  vitest.state.getFiles().forEach(add);
  for (const path of runs.keys()) finish(path);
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
