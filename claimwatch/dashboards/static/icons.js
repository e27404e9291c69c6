const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  overview: "M2 2v12h12M5 10l2.5-4 2.5 2.5L14 3",
  episodes: "M1.5 9h3L7 2.5 9.5 13.5 11.5 9h3",
  claims: "M2 3h12v8H7.5l-3 3v-3H2zM8 5.3v1.9M8 8.9v.1",
  accounts: "M8 7.5a2.7 2.7 0 1 0 0-5.4 2.7 2.7 0 0 0 0 5.4M2.5 14c.5-5 10.5-5 11 0",
  posts: "M2.5 3.5h11M2.5 6.5h11M2.5 9.5h11M2.5 12.5h6",
  videos: "M2 3h12v10H2zM6.7 6v4L10 8z",
  review: "M2.5 2.5h11v11h-11zM5.2 8.2l2 2 3.6-4.2",
  audit: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12M8 10.5a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5",
  publish: "M4 1.8h5.5L13 5.3v9H4zM9.3 2v3.5H13M6.5 8.5h4M6.5 11h4",
  api: "M5.5 4 2 8l3.5 4M10.5 4 14 8l-3.5 4",
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.ariaHidden = true;
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
