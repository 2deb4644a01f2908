// The board of any game that has none of its own here: its picture or its text, and its choices.

import { fill, h, setText } from "../../dom.js";
import { count } from "../../format.js";
import { choicesOf, control, mistakeList, playAttrs, question, withFocusKept } from "../choices.js";
import { boardFrame } from "../frame.js";
import { region } from "../widgets.js";
import { createPicture } from "./picture.js";

/** @import { Board, Scene } from "../../scene.js" */
/** @typedef {import("../choices.js").Choice<unknown>} Choice */

/** A list with more choices than the first has a search field, and shows no more than the second at once. */
const [FEW_CHOICES, MOST_SHOWN] = [24, 400];
const SHORT_TITLE = 12;
const BROKEN = "The game's picture cannot be drawn. It must be a well-formed SVG document, with a viewBox.";

/** @returns {Board} */
export function createBoard() {
  const text = h("pre", { class: "ge-text", tabindex: 0, role: "group", "aria-label": "The position" });
  const problem = h("small", { hidden: true }, BROKEN);
  const picture = createPicture(() => showText(true));
  const panel = region(h("section", { class: "tt-panel ge-choices", "aria-label": "Choices", "data-controls": true }));
  const position = h("div", { class: "ge-position" }, picture.element, text, problem);
  const element = boardFrame(h("div", { class: "ge-layout" }, position, panel.element));
  /** @type {Scene | undefined} */
  let latest;

  /** @param {boolean} isBroken */
  function showText(isBroken) {
    [picture.element.hidden, text.hidden, problem.hidden] = [true, text.textContent === "", !isBroken];
  }

  /**
   * @param {Scene} scene
   * @param {Choice[]} choices
   */
  function drawPosition({ view, mistake }, choices) {
    const { "@type": type, ...fields } = view;
    const isGeneric = type.endsWith(".GenericView");
    const words = isGeneric ? view.text || view.json : JSON.stringify(fields, null, 2);
    setText(text, words);
    text.toggleAttribute("data-prose", !words.trim().includes("\n"));
    const byAction = new Map(choices.map((choice) => [choice.action, choice]));
    /** @type {import("./picture.js").AttributesOf} */
    function attributesOf(action) {
      const choice = byAction.get(action);
      if (choice)
        return { "data-action": action, "data-mark": choice.isBest && "best", tabindex: -1, onclick: choice.play };
      if (action === mistake?.playedAction) return { "data-mark": "played" };
      return action === mistake?.betterAction ? { "data-mark": "best" } : undefined;
    }
    const source = isGeneric ? view.picture : "";
    if (!source || !picture.show(source, words, attributesOf)) showText(Boolean(source));
    else [picture.element.hidden, text.hidden, problem.hidden] = [false, true, true];
  }

  return {
    element,
    show(scene) {
      const { turn, hints, mistake, moment, names } = scene;
      const isSameDecision = latest?.turn?.decision === turn?.decision;
      latest = scene;
      const choices = choicesOf(scene, (action) => latest?.choose(action));
      withFocusKept(element, isSameDecision, () => {
        drawPosition(scene, choices);
        panel.show([turn?.decision, turn?.prompt, [...(hints ?? [])], mistake, moment.mover], () => {
          if (turn?.prompt) return [question(turn.prompt.question), choiceList(choices)];
          if (mistake) return mistakeList(mistake, () => null);
          return h(
            "p",
            null,
            moment.mover === undefined ? "The match is over." : [h("bdi", null, names[moment.mover]), " to move"],
          );
        });
      });
    },
  };
}

/** @param {Choice[]} choices */
function choiceList(choices) {
  const isShort = choices.every(({ title, note }) => title.length <= SHORT_TITLE && !note);
  const list = h("div", { class: "tt-choices", "data-short": isShort });
  const rest = h("small", { role: "status" });
  // The key 3 must not take "Column 4".
  const hasKeys =
    choices.length <= FEW_CHOICES &&
    choices.every(({ title }, at) => !/\d/.test(title) || title.match(/\d+/)?.[0] === `${at + 1}`);

  /** @param {string} wanted */
  function draw(wanted) {
    const found = choices.filter(({ title }) => title.toLowerCase().includes(wanted.trim().toLowerCase()));
    const controls = found
      .slice(0, MOST_SHOWN)
      .map((choice, at) =>
        control(playAttrs(choice), { ...choice, art: null }, [choice], hasKeys ? at + 1 : Infinity, "notes"),
      );
    fill(list, controls);
    const more = found.length - controls.length;
    setText(
      rest,
      more ? `And ${count(more)} more. Type a part of one to find it.` : found.length ? "" : "None has that.",
    );
  }

  draw("");
  if (choices.length <= FEW_CHOICES) return list;
  const label = `Find one of ${count(choices.length)} choices`;
  const search = h("input", { type: "search", placeholder: label, "aria-label": label });
  search.addEventListener("input", () => draw(search.value));
  return [search, list, rest];
}
