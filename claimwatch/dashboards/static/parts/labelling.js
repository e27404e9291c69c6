// The form in which a reviewer confirms or corrects one post's labels.

import { send } from "../api.js";
import { find, swatch, tags } from "../dom.js";
import { HATE_TARGETS, NO_CLAIM, STANCES, claimName, claimsOf, taxonomy } from "../names.js";

const { button, div, fieldset, form, input, kbd, label, legend, p, span } = tags;
const STANCE_KEYS = { support: "s", oppose: "o", neutral: "n", off_topic: "x" };
const HATE_KEYS = { none: "-", individual: "i", organization: "g", community: "c" };

/** `onSaved` gets the review. A second press is ignored while the first is being saved. */
export function labelling(scene, post, onSaved, ...buttons) {
  const from = post.review ?? post;
  const now = {
    claim: from.claim ?? "",
    stance: from.stance,
    hate: from.hate == null ? null : (from.hate_target ?? "none"),
  };
  const radio = (name, value, text, key) =>
    label(
      { className: "option" },
      input({ type: "radio", name, value, checked: now[name] === value, ariaKeyShortcuts: key }),
      kbd({ ariaHidden: true }, key),
      span(text),
    );
  const family = ([code, name]) =>
    div(
      p(swatch(`family-${code}`), name),
      claimsOf(code).map((claim) => radio("claim", claim, claimName(claim), claim.replace("_", " "))),
    );
  const fault = p({ className: "fault", role: "alert" });
  const save = button({ className: "button primary" }, "Confirm", kbd({ ariaHidden: true }, "Enter"));
  const made = form(
    { className: "labelling", onchange: () => (save.firstChild.data = "Save the correction") },
    div({ className: "actions" }, save, buttons),
    fault,
    fieldset(
      legend("Claim"),
      div(
        { className: "row" },
        radio("claim", NO_CLAIM, claimName(NO_CLAIM), "0"),
        radio("claim", "", "Cannot tell", "?"),
      ),
      div({ className: "families" }, Object.entries(taxonomy.families).map(family)),
    ),
    fieldset(
      legend("Stance"),
      div(
        { className: "row" },
        Object.entries(STANCE_KEYS).map(([code, key]) =>
          radio("stance", code, STANCES[code]?.name ?? "Off topic", key),
        ),
      ),
    ),
    fieldset(
      legend("Hate"),
      div(
        { className: "row" },
        Object.entries(HATE_KEYS).map(([code, key]) => radio("hate", code, HATE_TARGETS[code]?.name ?? "None", key)),
      ),
    ),
  );
  made.onsubmit = async (event) => {
    event.preventDefault();
    if (made.ariaBusy === "true") return;
    made.ariaBusy = true;
    const { claim, stance, hate } = Object.fromEntries(new FormData(made));
    const review = {
      claim: claim || null,
      stance,
      hate: hate && hate !== "none",
      hate_target: hate === "none" ? null : hate,
    };
    try {
      onSaved(await send("PUT", "reviews", identity(scene, post), review));
    } catch (error) {
      fault.textContent = `Not saved. ${error.message}`;
    }
    made.ariaBusy = false;
  };
  return made;
}

export const identity = (scene, { platform, key }) => ({ ...scene.dataset, platform: platform ?? "", key });

/** Pick an option by its key. A claim takes two: its family's digit, and then its own. */
export function pickByKey(within, key) {
  const form = find(".labelling", within);
  const keyed = (keys) => [...form.elements].find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === keys);
  const option = keyed(`${form.dataset.family} ${key}`) ?? keyed(key);
  form.dataset.family = !option && Object.hasOwn(taxonomy.families, key) ? key : "";
  Object.keys(taxonomy.families).forEach((code, n) =>
    find(".families", form).children[n].classList.toggle("awaited", code === form.dataset.family),
  );
  option?.click();
  return Boolean(option || form.dataset.family);
}
