import { capitalised } from "../format.js";
import { PACES } from "../pacing.js";
import { readStored, writeStored } from "../storage.js";
import { field, select } from "./controls.js";

export function paceField() {
  /** @type {[string, string][]} */
  const paces = Object.keys(PACES).map((pace) => [pace, capitalised(pace)]);
  const menu = select(paces, readStored("pace"), (pace) => writeStored("pace", pace));
  return field("Pace", menu);
}
