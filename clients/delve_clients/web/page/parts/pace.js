import { PACES } from "../pacing.js";
import { recall, remember } from "../saved.js";
import { capitalised } from "../words.js";
import { field, select } from "./controls.js";

export function paceField() {
  /** @type {[string, string][]} */
  const paces = Object.keys(PACES).map((pace) => [pace, capitalised(pace)]);
  return field(
    "Pace",
    select(paces, recall("pace"), (pace) => remember("pace", pace)),
  );
}
