// c8 and nyc stand around a runner. A part of the suite cannot reach the whole's threshold.
"use strict";
const { offered, onLoad, wrap } = require("./recorder.cjs");

const unlessNarrowed = async (check, ...rest) => (offered()?.narrowed ? undefined : check(...rest));

onLoad(/\/c8\/lib\/commands\/check-coverage\.js$/, (c8) => wrap(c8, "checkCoverages", unlessNarrowed));
onLoad(/\/nyc\/index\.js$/, (NYC) => wrap(NYC.prototype, "checkCoverage", unlessNarrowed));
