// The admin token: asked for when the daemon needs it, and kept until the tab closes.
import { byId } from "./dom.js";

const KEY = "tickwire-token";

/** @type {Promise<void> | null} */
let asking = null;

export const savedToken = () => sessionStorage.getItem(KEY);

export const isAskingForToken = () => asking !== null;

/** All refused requests share one dialog. */
export function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("login", HTMLDialogElement);
    const input = byId("token", HTMLInputElement);
    byId("login-problem", HTMLElement).textContent = savedToken() && "That is not its token.";
    dialog.onclose = () => {
      if (input.validity.valid) sessionStorage.setItem(KEY, input.value.trim());
      input.value = "";
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
