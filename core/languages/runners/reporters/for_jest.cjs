// Joins the reporters in Jest's finished configuration, since --reporters would displace the project's.
"use strict";
const { watchTransforms, watchWorkers } = require("./jest_loads.cjs");
const loads = require("./loads.cjs");
const { offered, onLoad, wrap } = require("./recorder.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };
const names = (test) => [...test.ancestorTitles, test.title];
let recorder;

module.exports = class Reporter {
  onTestCaseStart({ path }, test) {
    recorder.write("running", path, names(test));
  }

  onTestResult({ path }, { testResults, testExecError }) {
    loads.pause(); // a coverage report may come next
    for (const test of testResults) {
      const failedAsExpected = test.failing && test.status === "passed";
      recorder.write((!failedAsExpected && OUTCOMES[test.status]) || "skipped", path, names(test));
    }
    if (testExecError) recorder.write(testResults.length ? "failed" : "unloaded", path);
  }

  onRunComplete(contexts, { wasInterrupted, runExecError }) {
    if (!wasInterrupted && !runExecError) recorder.end();
    recorder.reveal();
    recorder = null;
  }

  getLastError() {}
};

onLoad(/\/jest-config\/build\/index\.js$/, (config) => {
  async function readConfigs(...rest) {
    const read = await config.readConfigs(...rest);
    const given = read.globalConfig;
    if (recorder || given.listTests || given.collectTests || !(recorder = offered())) return read;
    recorder.hide();
    recorder.newLoads();
    const reporters = [...(given.reporters || [["default", {}]]), [__filename, {}]];
    const lenient = recorder.narrowed && { coverageThreshold: undefined, passWithNoTests: true };
    // Once Jest has shuffled a table's rows, nothing tells their order.
    const fixed = { bail: 0, randomize: false, reporters, ...(recorder.onlyLists() && { testNamePattern: "(?!)" }) };
    return { ...read, globalConfig: Object.freeze({ ...given, ...fixed, ...lenient }) };
  }
  return Object.defineProperty({ ...config, readConfigs }, "__esModule", { value: true });
});

onLoad(/\/@jest\/transform\/build\/index\.js$/, watchTransforms);
onLoad(/\/jest-worker\/build\/index\.js$/, (workers) => watchWorkers(workers, () => recorder));

onLoad(/\/@jest\/core\/build\/(index|jest)\.js$/, ({ SearchSource }) => {
  wrap(SearchSource?.prototype, "getTestPaths", async (find, ...rest) => {
    const found = await find(...rest);
    if (!recorder) return found;
    recorder.begin();
    return { ...found, tests: found.tests.filter(({ path }) => recorder.wants(path)) };
  });
});
