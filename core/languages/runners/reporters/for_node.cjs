// Node's own runner. Another --test-reporter would displace the default one, so this listens in each file's
// process, where an async hook is handed the tests themselves.
"use strict";
const { AsyncResource, createHook } = require("async_hooks");
const loads = require("./loads.cjs");
const { main, offered, wrap } = require("./recorder.cjs");

const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const isParent = !isChild && process.execArgv.includes("--test");
const options = `${process.execArgv} ${process.env.NODE_OPTIONS}`;
let recorder, first, started, failed, onlyLists;

function claim() {
  if (recorder !== undefined) return recorder;
  recorder = offered();
  if (!recorder) return null;
  recorder.begin();
  recorder.hide();
  onlyLists = recorder.onlyLists();
  process.on("uncaughtExceptionMonitor", (error) => {
    if (started) return;
    // A script of bare assertions is one test.
    recorder.write(!first && error?.code === "ERR_ASSERTION" ? "failed" : "unloaded", main);
    recorder.end(); // now, since there may be no "exit" event
    failed = true;
  });
  process.on("exit", (code) => {
    if (started && !first.root.reported && !first.root.subtests.every((test) => test.finished)) return;
    if (!failed && recorder.wants(main) && (code || !first)) recorder.write(code ? "failed" : "passed", main);
    recorder.end();
  });
  return recorder;
}

function write(outcome, test) {
  const names = [];
  for (let each = test; each.parent; each = each.parent) names.unshift(each.name);
  recorder.write(outcome, isParent ? test.loc?.file : main, names);
}

// A FileTest stands for another process, which keeps its own record.
const isOwn = (test) => test.parent && test.constructor.name !== "FileTest";

function report(test) {
  const isGroup = test.constructor.name === "Suite";
  const cause = test.error?.failureType;
  if (test.isTodo || (test.passed && (test.skipped || test.expectFailure))) {
    if (!isGroup || !test.subtests.length) write("skipped", test);
  } else if (test.passed) {
    if (!isGroup) write("passed", test);
  } else {
    failed = true;
    if (isGroup && cause === "testCodeFailure") recorder.write("unloaded", isParent ? test.loc?.file : main);
    else if (!isGroup || cause !== "subtestsFailed") write("failed", test);
  }
}

function listen(Test) {
  // Called as a test begins. Wrapping `run` would show in its stack traces.
  wrap(Test, "getRunArgs", function (get) {
    if (isOwn(this) && claim() && !this.finished) {
      started = true;
      write("running", this);
    }
    if (onlyLists && this.parent && this.constructor === Test.constructor) Object.assign(this, { fn() {}, skipped: true });
    return get();
  });
  wrap(Test, "report", function (original) {
    if (isOwn(this) && claim()) report(this);
    return original();
  });
}

if (isParent) {
  const whole = offered();
  if (/-test-isolation[=, ]none/.test(options)) loads.watch();
  whole.onlyLists();
  whole.begin();
  process.on("exit", () => whole.end());
} else if (isChild) {
  // The parent checks a coverage threshold, out of reach from here, so then all is run.
  if (/--test-coverage-(lines|branches|functions)[=, ]0*[1-9]/.test(options)) claim().narrowed = false;
  if (!claim().wants(main)) process.exit(0);
}

// The hook slows promises down, so installed tools are spared it.
if (isChild || !main.includes("/node_modules/")) {
  // From the start, since a script shows that it holds tests only after its imports.
  if (!isParent) loads.watch();
  const hook = createHook({
    init(id, type, trigger, resource) {
      if (type !== "Test" || first) return;
      hook.disable();
      // The root, or with --test-isolation=none whatever comes after it.
      let Test = (first = resource);
      while (Test && Object.getPrototypeOf(Test) !== AsyncResource.prototype) Test = Object.getPrototypeOf(Test);
      listen(Test);
    },
  }).enable();
}
