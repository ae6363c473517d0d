// Preloaded into every Node process of the command. It does nothing until a runner starts there.
"use strict";
const { appendFileSync, existsSync, readdirSync, readFileSync, realpathSync } = require("fs");
const Module = require("module");
const { basename, dirname, join, relative, resolve } = require("path");
const loads = require("./loads.cjs");

const VARIABLE = "GITBEAT_RECORDING";
const OPTION = `--require ${JSON.stringify(join(process.env[VARIABLE] || "", "node_modules/recorder.cjs"))}`;
const { stringify } = JSON; // taken now, like the functions above, since tests mock them
const uniqueName = () => `${process.pid}-${process.hrtime.bigint()}`;
const stem = (file) => basename(file).replace(/\.\w+$/, "");

class Recorder {
  constructor(folder) {
    const { root, selection } = JSON.parse(readFileSync(join(folder, "run.json"), "utf8"));
    Object.assign(this, { folder, root, narrowed: selection !== null });
    this.stems = new Set(Object.keys(selection || {}).map(stem));
    this.paths = new Map();
    this.prefix = join(folder, "results", uniqueName());
    this.count = 0;
  }

  path(file) {
    if (file && !this.paths.has(file)) {
      const found = relative(this.root, join(real(dirname(resolve(file))), basename(file)));
      this.paths.set(file, found.split("/")[0] === ".." ? "" : found);
    }
    return this.paths.get(file) || "";
  }

  // By file, since a title may be computed, and by its stem, since it may be compiled into another folder.
  wants(file) {
    return !this.narrowed || this.stems.has(stem(file || ""));
  }

  // A runner that can skip all of its tests asks this, and so promises to do it.
  onlyLists() {
    if (!existsSync(join(this.folder, "listing"))) return false;
    appendFileSync(join(this.folder, "listed"), "");
    exitWithZero();
    return true;
  }

  // So that a runner which a test starts is left alone.
  hide() {
    this.before = { [VARIABLE]: this.folder, NODE_OPTIONS: process.env.NODE_OPTIONS || OPTION };
    delete process.env[VARIABLE];
    process.env.NODE_OPTIONS = this.before.NODE_OPTIONS.split(OPTION).join("").trim();
    if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  }

  // For the next run in this process.
  reveal() {
    Object.assign(process.env, this.before);
  }

  begin() {
    if (this.file) return;
    this.file = `${this.prefix}-${this.count++}.jsonl`;
    this.append(["begin"]);
    if (existsSync(join(this.folder, "lenient"))) exitWithZero();
  }

  write(outcome, file, names = []) {
    this.begin();
    this.append([outcome, this.path(file), names.map(String), ""]);
  }

  // Starts a record of loads, which leaves out whatever the process has read so far.
  newLoads() {
    loads.writeTo(join(this.folder, "loads", `${uniqueName()}.jsonl`));
  }

  end() {
    this.begin();
    loads.pause();
    const told = loads.complete();
    if (told) this.append(["loads", basename(told)]);
    this.append(["end"]);
    this.file = "";
  }

  append(record) {
    try {
      appendFileSync(this.file, stringify(record) + "\n");
    } catch {}
  }
}

// After the runner's own listeners, which set the code.
function exitWithZero() {
  wrap(process, "reallyExit", (exit) => exit(0));
  wrap(process, "emit", (emit, name, ...rest) => {
    const result = emit(name, ...rest);
    if (name === "exit") process.exitCode = 0;
    return result;
  });
}

function real(file) {
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

// Null under another runner, and outside the checkout.
function offered() {
  try {
    const recorder = new Recorder(process.env[VARIABLE]);
    return recorder.path(join(process.cwd(), "_")) ? recorder : null;
  } catch {
    return null;
  }
}

// `replacement` gets the original, bound, before the arguments.
function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (!original) return;
  owner[name] = function (...rest) {
    return replacement.call(this, original.bind(this), ...rest);
  };
}

const patches = [];

// `patch` gets the exports of each CommonJS module that matches, and may return others.
function onLoad(pattern, patch) {
  patches.push([pattern, patch]);
}

module.exports = { main: real(process.argv[1] || "."), offered, onLoad, wrap };

if (offered() && require("worker_threads").isMainThread) {
  offered().newLoads();
  for (const name of readdirSync(__dirname)) if (name.startsWith("for_")) require(join(__dirname, name));
  const { load } = Module.prototype;
  // Not under a runner that has already begun, where it would only show in stack traces.
  if (process.env[VARIABLE]) {
    Module.prototype.load = function (file) {
      const result = load.apply(this, arguments);
      for (const [pattern, patch] of patches) {
        if (pattern.test(file)) this.exports = patch(this.exports) || this.exports;
      }
      return result;
    };
  }
}
