// Tells what Jest's tests load, apart from what Jest and its transformers read. It is also each worker's module.
"use strict";
const { createRequire } = require("module");
const loads = require("./loads.cjs");

const replacing = (exports, changes) => Object.defineProperty({ ...exports, ...changes }, "__esModule", { value: true });
let transforming = 0;
let real; // Jest's own module for a worker

function resume() {
  if (--transforming === 0) loads.watch();
}

// A transformer may read the whole project to check its types, so only the file that it is given counts.
function listen(transformer, name) {
  const original = transformer[name];
  if (!original) return;
  transformer[name] = function (file, ...rest) {
    let result;
    loads.note("module", file);
    loads.pause();
    transforming++;
    try {
      return (result = original.call(this, file, ...rest));
    } finally {
      if (result?.then) result.then(resume, resume);
      else resume();
    }
  };
}

// Returns the exports of @jest/transform, changed so that watching starts with a test's first module.
function watchTransforms(transform) {
  if (!transform.createScriptTransformer) return transform;
  async function createScriptTransformer(...rest) {
    const transformer = await transform.createScriptTransformer(...rest);
    for (const name of ["transform", "transformAsync", "transformJson"]) listen(transformer, name);
    return transformer;
  }
  return replacing(transform, { createScriptTransformer });
}

// Returns the exports of jest-worker, changed so that the workers which run tests start with this file.
function watchWorkers(workers, isRecording) {
  if (!workers.Worker) return workers;
  class Worker extends workers.Worker {
    constructor(path, options) {
      if (isRecording() && /\/jest-runner\/build\/testWorker\.js$/.test(path)) {
        super(__filename, { ...options, setupArgs: [path, loads.file(), ...(options.setupArgs || [])] });
      } else {
        super(path, options);
      }
    }
  }
  return replacing(workers, { Worker });
}

function setup(path, file, ...rest) {
  loads.writeTo(file);
  const beside = createRequire(path);
  const transform = watchTransforms(beside("@jest/transform"));
  require.cache[beside.resolve("@jest/transform")].exports = transform;
  real = require(path);
  return real.setup(...rest);
}

function worker(...rest) {
  return real.worker(...rest).finally(() => {
    loads.pause();
    loads.complete();
  });
}

module.exports = { setup, watchTransforms, watchWorkers, worker };
