// Wraps Mocha's own class, since it takes only one reporter. With --parallel each worker keeps its own record.
"use strict";
const { resolve } = require("path");
const loads = require("./loads.cjs");
const { offered, onLoad, wrap } = require("./recorder.cjs");

const runs = new WeakMap();
let starting = null;

function claim(mocha) {
  const recorder = !runs.has(mocha) && offered();
  if (recorder) {
    runs.set(mocha, { recorder, broken: new Map() });
    recorder.begin();
    recorder.hide();
    loads.watch();
  }
  return runs.get(mocha);
}

function failedToLoad(mocha, file, error) {
  runs.get(mocha).broken.set(resolve(file), error);
  // A `describe` that threw is still open, and would take in the next file's tests.
  mocha.suite.setMaxListeners(0);
  mocha.ui(mocha.options.ui);
}

// Files that are not selected are loaded too, since any of them may hold hooks for all.
function loadFiles(load, done) {
  if (!claim(this)) return load(done);
  const { files } = this;
  for (const file of files) {
    this.files = [file];
    try {
      load();
    } catch (error) {
      failedToLoad(this, file, error);
    }
  }
  this.files = files;
  done?.();
}

async function loadFilesAsync(load, ...rest) {
  if (!claim(this)) return load(...rest);
  const { files } = this;
  this.lazyLoadFiles?.(true);
  for (const file of files) {
    this.files = [file];
    await load(...rest).catch((error) => failedToLoad(this, file, error));
  }
  this.files = files;
}

function prepare(suite, keeps) {
  suite.bail(false);
  suite.tests = suite.tests.filter(keeps);
  for (const inner of suite.suites) prepare(inner, keeps);
}

function listen(runner, Mocha, { recorder, broken }) {
  const write = (outcome, test) => recorder.write(outcome, test.file || test.parent?.file, test.titlePath());
  runner.once("start", () => {
    prepare(runner.suite, ({ file }) => !file || (!broken.has(resolve(file)) && recorder.wants(file)));
    if (recorder.onlyLists()) runner.suite.eachTest((test) => (test.pending = true));
    for (const [file, error] of broken) {
      if (!recorder.wants(file)) continue;
      recorder.write("unloaded", file);
      // As a failure of Mocha's own, so that it is printed and decides the exit code.
      const test = new Mocha.Test(`${recorder.path(file)} failed to load`, () => {});
      runner.fail(Object.assign(test, { parent: runner.suite, file }), error);
    }
    runner.on("fail", (failed) => {
      const stopped = [];
      if (failed.type === "hook") {
        failed.parent.eachTest((test) => {
          const chosen = (test.fullTitle().search(runner._grep) >= 0) !== Boolean(runner._invert);
          if (chosen && !test.state && !test.isPending()) stopped.push(test);
        });
      }
      for (const test of stopped.length ? stopped : [failed]) write("failed", test);
    });
  });
  runner.on("test", (test) => write("running", test));
  runner.on("pass", (test) => write("passed", test));
  runner.on("pending", (test) => write("skipped", test));
}

function runInParallel(mocha, run, done) {
  const recorder = offered();
  if (!recorder) return run(done);
  recorder.begin();
  mocha.options.bail = false;
  if (recorder.narrowed) mocha.options.failZero = false;
  mocha.files = mocha.files.filter((file) => recorder.wants(file));
  return run(done).once("end", () => recorder.end());
}

onLoad(/\/mocha\/lib\/mocha\.c?js$/, (Mocha) => {
  loads.watch(); // before the files that --require names
  wrap(Mocha.prototype, "loadFiles", loadFiles);
  wrap(Mocha.prototype, "loadFilesAsync", loadFilesAsync);
  wrap(Mocha.prototype, "run", function (run, done) {
    if (this._runnerClass && this._runnerClass !== Mocha.Runner) return runInParallel(this, run, done);
    const state = claim(this);
    if (!state) return run(done);
    starting = state;
    return run((...outcome) => {
      // An error outside any test aborts the run.
      if (!state.runner._abort) state.recorder.end();
      state.recorder.reveal();
      runs.delete(this);
      done?.(...outcome);
    });
  });
  // Here, since an older Mocha has started before its `run` returns the runner.
  wrap(Mocha.Runner.prototype, "run", function (run, ...rest) {
    if (starting) listen((starting.runner = this), Mocha, starting);
    starting = null;
    return run(...rest);
  });
});
