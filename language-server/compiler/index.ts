export { compile } from "./compile";
export { fillHole } from "./fillHole";
