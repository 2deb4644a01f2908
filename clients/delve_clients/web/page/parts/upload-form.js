// The form that sends a bot: a place to drop a file, the bot's name, and the upload's progress.

import { fill, h } from "../dom.js";
import { sizeText } from "../format.js";
import { field, form, showProblem } from "./controls.js";
import { icon } from "./icons.js";

const HOW_TO_ZIP = "Zip the bot's folder (right-click it, and choose Compress or Send to), and drop that zip.";

/**
 * @param {object} settings
 * @param {number} settings.mostBytes
 * @param {string} settings.bot The name to begin with.
 * @param {(file: File, bot: string, onProgress: (share: number) => void) => Promise<string>} settings.send Returns
 *   the name under which the bot was stored.
 * @param {AbortSignal} settings.signal
 */
export function uploadForm({ mostBytes, bot, send, signal }) {
  const input = h("input", { type: "file", "aria-label": "Your bot's file", onchange: () => showChoice() });
  const chosen = h("span", { "aria-live": "polite" });
  const zone = h("div", { class: "drop-zone" }, icon("upload"), chosen, input);
  const fileField = h("div", { class: "field" }, zone);
  const name = h("input", { value: bot, autocomplete: "off", placeholder: "Optional" });
  const progress = h("progress", { hidden: true, "aria-label": "Upload" });

  /** @param {string} [problem] If there is one, the file is put aside. */
  function showChoice(problem = problemWith(input.files?.[0], mostBytes)) {
    if (problem) input.value = "";
    const file = input.files?.[0];
    zone.classList.toggle("filled", Boolean(file));
    fill(
      chosen,
      h("b", null, file ? h("bdi", null, file.name) : "Drop a bot.py or a zip here"),
      h("small", null, file ? `${sizeText(file.size)}, ready to upload` : "or press to choose one"),
    );
    showProblem(fileField, problem);
  }

  /** @param {DragEvent} event */
  function onDrop(event) {
    const { files, items } = event.dataTransfer ?? {};
    if (!files?.length || !zone.checkVisibility()) return;
    event.preventDefault();
    zone.classList.remove("over");
    if (items?.[0].webkitGetAsEntry()?.isDirectory) return showChoice(`That is a folder. ${HOW_TO_ZIP}`);
    if (files.length > 1) return showChoice(`That is more than one file. ${HOW_TO_ZIP}`);
    input.files = files;
    showChoice();
  }

  async function submit() {
    const file = input.files?.[0];
    if (!file) return showChoice("Choose a file first.");
    Object.assign(progress, { hidden: false, value: 0 });
    try {
      name.value = await send(file, name.value.trim(), (share) => (progress.value = share || 0));
    } finally {
      progress.hidden = true;
      input.value = ""; // A browser will not send a file that has been edited since it was chosen.
      showChoice();
    }
  }

  // A file may be dropped anywhere. Otherwise one that missed the zone would replace the page.
  addEventListener("drop", onDrop, { signal });
  addEventListener("dragleave", () => zone.classList.remove("over"), { signal });
  addEventListener(
    "dragover",
    (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.add("over");
    },
    { signal },
  );
  showChoice();
  return form(
    submit,
    fileField,
    h("div", { class: "inline" }, field("Bot's name", name), h("button", { class: "primary" }, "Upload")),
    progress,
  );
}

/**
 * @param {File | undefined} file
 * @param {number} mostBytes
 */
function problemWith(file, mostBytes) {
  if (!file || file.size <= mostBytes) return "";
  return `${file.name} is ${sizeText(file.size)}, over this league's limit of ${sizeText(mostBytes)}. Send less.`;
}
