// A module hook that hands for_vitest.cjs the class that Vitest does not export in every version.
"use strict";

function expose(url, loaded) {
  if (!url.includes("/vitest/dist/") || !/^class Vitest \{/m.test(loaded.source)) return loaded;
  return { ...loaded, source: `${loaded.source}\n;globalThis[Symbol.for("gitbeat")]?.(Vitest);` };
}

exports.load = (url, context, next) => {
  const loaded = next(url, context);
  return loaded.then ? loaded.then((ready) => expose(url, ready)) : expose(url, loaded);
};
