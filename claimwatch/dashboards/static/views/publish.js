// The bulletin, its first paragraph to paste, and the posts as a file.

import { address } from "../api.js";
import { card, fill, message, note, notice, tags } from "../dom.js";
import { counted } from "../format.js";
import { icon } from "../icons.js";
import { mixedModels } from "../parts/numbers.js";
import { link } from "../view.js";

const { a, b, button, div, form, iframe, input, label, p, span } = tags;
const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet" };

export function publish(scene) {
  const draw = ({ posts, models }) => {
    if (!posts) return card({}, null, message("No post meets these filters, so there is nothing to publish."));
    const preview = div({ className: "preview" });
    const file = ([format, name]) =>
      a(
        { className: "button", href: address("export", { ...scene.selection, format }), download: "" },
        icon("download"),
        name,
      );
    const files = card(
      { id: "export" },
      `Export ${counted(posts, "post")}`,
      note("With their accounts and labels. To open them in Excel, choose Excel: it rounds long ids in a CSV."),
      div({ className: "actions" }, Object.entries(FORMATS).map(file)),
    );
    return [
      mixedModels(models),
      div({ className: "board apart" }, preview, div({ className: "column" }, bulletin(scene, preview), files)),
    ];
  };
  const unaudited = (found) =>
    !found &&
    notice(
      "warning",
      b("No audit covers these posts,"),
      " so the bulletin marks the share as the model's estimate. ",
      a({ href: link({ view: "audit" }) }, "Audit these days"),
    );
  return [
    scene.view.hour && notice("", "The export is of the picked hours, but a bulletin is always of whole days."),
    scene.hasShare &&
      scene.panel(() => scene.ask("corrected", { ...scene.selection, hour: null, hours: null }), unaudited, {
        place: div(),
      }),
    scene.panel(() => scene.ask("total", scene.selection), draw, { place: div({ className: "panel stack" }) }),
  ];
}

function bulletin(scene, preview) {
  const title = input({ placeholder: "Climate misinformation bulletin", maxLength: 200 });
  const names = input({ type: "checkbox" });
  const url = () =>
    address("report", { ...scene.selection, title: title.value.trim() || null, names: names.checked || null });
  const save = a({ className: "button primary", download: "" }, icon("download"), "Download");
  const read = a({ className: "button", target: "_blank" }, "Open to print");
  const done = span({ className: "note", role: "status" });
  const copy = button({ type: "button", className: "button", disabled: true }, "Copy the summary");

  const show = () => {
    const frame = iframe({
      title: "The bulletin",
      src: url(),
      sandbox: "allow-same-origin allow-popups allow-popups-to-escape-sandbox",
    });
    frame.onload = () => {
      const paragraphs = [...(frame.contentDocument?.querySelectorAll("#summary > p") ?? [])];
      preview.ariaBusy = false;
      // The clipboard is only open to pages on loopback or HTTPS.
      copy.disabled = !paragraphs.length || !navigator.clipboard;
      copy.onclick = async () => {
        await navigator.clipboard.writeText(paragraphs.map(({ innerText }) => innerText).join(" "));
        done.textContent = "Copied";
      };
    };
    preview.ariaBusy = copy.disabled = true;
    done.textContent = "";
    fill(preview, frame);
  };
  const point = () => (save.href = read.href = url());
  point();
  // A whole archive takes a while, and is seldom what is wanted.
  if (scene.picked) show();
  else
    fill(
      preview,
      message("Pick the days above, or ", button({ className: "plain", onclick: show }, "preview all days"), "."),
    );
  return card(
    { id: "bulletin" },
    "Bulletin",
    note("One HTML file that prints well: charts, episodes, claims, words, examples and methods."),
    form(
      { className: "fields", oninput: point, onchange: show, onsubmit: (event) => event.preventDefault() },
      label("Heading", title),
      label({ className: "check" }, names, "Name accounts, and link to their posts"),
      p({ className: "actions" }, save, read, copy, done),
    ),
  );
}
