import { send } from "./api.js";
import { find } from "./dom.js";

const form = find("#login");

export function askForLogin(then) {
  find("header").hidden = find("#desk").hidden = true;
  if (!form.hidden) return;
  form.hidden = false;
  find("input", form).focus();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await send("POST", "session", {}, Object.fromEntries(new FormData(form)));
      form.reset();
      find(".fault", form).textContent = "";
      then();
    } catch (error) {
      find(".fault", form).textContent = error.message;
    }
  };
}

export async function logOut() {
  await send("DELETE", "session");
  dispatchEvent(new Event("loggedout"));
}
