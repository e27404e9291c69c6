import { tags } from "../dom.js";

const { code, dd, dl, dt, h2, img, p, section } = tags;

/** For a command line. The name may come from a link, and these lines are for pasting into a shell. */
export function datasetOption({ dataset }) {
  const name = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(dataset) ? dataset : "NAME";
  return dataset === "default" ? "" : ` --dataset ${name}`;
}

export const nothingYet = (heading, text, ways) =>
  section(
    { id: "empty", className: "card lone" },
    img({ src: "static/icon.svg", alt: "", width: 44, height: 44 }),
    h2(heading),
    p(text),
    dl(Object.entries(ways).map(([what, command]) => [dt(what), dd(code(command))])),
  );

export const empty = ({ view }) =>
  nothingYet(`No posts in “${view.dataset}” yet`, "This page fills in by itself as posts arrive.", {
    "Load an archive": `claimwatch replay FILE${datasetOption(view)}`,
    "Follow a live feed": `claimwatch watch bluesky${datasetOption(view)}`,
    "Try an invented sample": "claimwatch demo --no-serve",
  });
