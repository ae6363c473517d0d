// Notes the files that this process opens for reading, which includes every module that any loader reads.
// It listens below `fs`, in Node's binding, so the functions that tests compare, mock and patch stay as they are.
"use strict";
// Taken now, since tests mock them.
const { closeSync, constants, openSync, writeSync } = require("fs");
const { getEnvironmentData, setEnvironmentData } = require("worker_threads");
const { stringify } = JSON;
const { apply } = Reflect;
const { captureStackTrace } = Error;
const { cwd } = process;

const KEY = "gitbeat-loads";
const MODULE = /\.(?:[cm]?[jt]sx?|node|vue|svelte)$/;
const NOT_READING = constants.O_WRONLY | constants.O_TRUNC | constants.O_EXCL;
const MAX_PATHS = 300001; // one more than is read, so that a record which is cut short here is not believed
const seen = new Set();
let unwritten = "";
let hooked = false;
// The file to write, and a switch that all threads share, since a loader of TypeScript may have its own thread.
let shared = getEnvironmentData?.(KEY);

function flush() {
  try {
    const descriptor = openSync(shared.file, "a");
    try {
      writeSync(descriptor, unwritten);
      unwritten = "";
    } finally {
      closeSync(descriptor);
    }
  } catch {}
}

function add(kind, path) {
  const line = `${stringify([kind, path])}\n`;
  if (seen.has(line) || seen.size >= MAX_PATHS || path.length > 4096) return;
  seen.add(line);
  unwritten += line;
}

function note(kind, path) {
  add(kind, path);
  if (unwritten) flush();
}

function opened(file, flags) {
  if (!shared.on[0] || typeof file === "number" || flags & NOT_READING) return;
  try {
    const name = typeof file === "string" ? file : Buffer.from(file).toString();
    note(MODULE.test(name) ? "module" : "read", name[0] === "/" ? name : `${cwd()}/${name}`);
  } catch {}
}

function listen(binding, name, hasFlags) {
  const original = binding[name];
  if (!original) return;
  binding[name] = function heard(...rest) {
    opened(rest[0], hasFlags ? rest[1] : 0);
    try {
      return apply(original, this, rest);
    } catch (error) {
      captureStackTrace(error, heard); // as it would be without this function
      throw error;
    }
  };
}

function hook() {
  if (hooked) return;
  const wasQuiet = process.noDeprecation;
  try {
    if (!wasQuiet) process.noDeprecation = true;
    const binding = process.binding("fs");
    for (const name of ["open", "openFileHandle", "readFileUtf8"]) listen(binding, name, true);
    listen(binding, "copyFile", false);
    hooked = true;
  } catch {
  } finally {
    if (!wasQuiet) delete process.noDeprecation;
  }
}

// Names the file for this process and the threads that it will start.
function writeTo(file) {
  shared = { file, on: new Uint8Array(new SharedArrayBuffer(1)) };
  setEnvironmentData?.(KEY, shared);
  seen.clear();
  unwritten = "";
}

function watch() {
  hook();
  shared.on[0] = 1;
}

// Returns whether it was watching.
function pause() {
  const was = shared.on[0];
  shared.on[0] = 0;
  return Boolean(was);
}

// Adds the CommonJS modules that were loaded while nothing watched. Returns the file, if it can be believed.
function complete() {
  hook();
  for (const path of Object.keys(require.cache)) if (path[0] === "/") add("module", path);
  flush();
  return hooked && !unwritten ? shared.file : "";
}

if (shared) hook();

module.exports = { complete, file: () => shared.file, note, pause, watch, writeTo };
