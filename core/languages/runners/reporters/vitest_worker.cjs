// Preloaded into Vitest's workers, where tests read data and load what Vite leaves to Node.
"use strict";
const { isMainThread } = require("worker_threads");
const loads = require("./loads.cjs");

const VARIABLE = "GITBEAT_LOADS";
const OPTION = `--require ${JSON.stringify(__filename)}`;

function invite() {
  process.env[VARIABLE] = loads.file();
  process.env.NODE_OPTIONS = `${OPTION} ${process.env.NODE_OPTIONS || ""}`;
}

function withdraw() {
  delete process.env[VARIABLE];
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || "").replace(OPTION, "").trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
}

const file = process.env[VARIABLE];
if (file) {
  withdraw();
  // A program that a global setup starts gets here too.
  if (!isMainThread || /\/(tinypool|vitest)\/dist\//.test(process.argv[1])) {
    loads.writeTo(file);
    loads.watch();
  }
}

module.exports = { invite, withdraw };
