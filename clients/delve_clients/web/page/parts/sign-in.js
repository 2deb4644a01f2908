// Signing in with a token. The page sends a token in a header, and never keeps one in a cookie, so a request
// that another site makes does not carry it.

import { h } from "../dom.js";
import { replaceScreen } from "../routes.js";
import { failedWith } from "../rpc.js";
import { writeStored } from "../storage.js";
import { button, field, form } from "./controls.js";

/** @typedef {"authorToken" | "organiserToken"} TokenKey */

/** @param {string} text */
export const isTokenLike = (text) => /^[\w-]{1,200}$/.test(text);

/**
 * A form that keeps a token if the server takes it, and then shows the screen again.
 * @param {TokenKey} key
 * @param {string} help
 * @param {(token: string) => Promise<unknown>} check
 */
export function signInForm(key, help, check) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  async function signIn() {
    const token = input.value.replace(/.*token=/, "").trim(); // A whole invitation will do too.
    if (!isTokenLike(token)) throw new Error("That is not a token. Copy it again.");
    await check(token);
    writeStored(key, token);
    replaceScreen();
  }
  return form(signIn, field("Token", input, help), h("button", { class: "primary" }, "Sign in"));
}

/** @param {TokenKey} key */
export function signOutButton(key) {
  return button("Sign out", () => {
    writeStored(key, "");
    replaceScreen();
  });
}

/**
 * Returns a call's answer, or null if the server does not take its token.
 * @template Value
 * @param {Promise<Value>} answer
 */
export async function unlessRefused(answer) {
  try {
    return await answer;
  } catch (error) {
    if (failedWith(error, "unauthenticated")) return null;
    throw error;
  }
}
