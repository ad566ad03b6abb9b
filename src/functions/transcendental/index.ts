// Each takes a scalar or lanes, and gives the same bits either way. These take `f32` or `f64`:
export { exp } from "./exp.ts";
export { log, log2, log10 } from "./log.ts";
export { pow } from "./pow.ts";
export { cos, sin, tan } from "./trigonometry.ts";
// And these `f64` alone:
export { cbrt } from "./cube-root.ts";
export { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
export { acos, asin, atan, atan2 } from "./inverse-trigonometry.ts";
