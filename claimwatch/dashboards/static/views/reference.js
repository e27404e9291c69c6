// The API's reference, from its OpenAPI description. The usual viewers load from other hosts.

import { card, notice, table, tag, tags } from "../dom.js";

const { a, code, details, div, span, summary } = tags;
const METHODS = { get: "good", post: "accent", put: "warning", delete: "bad" };

const prose = (text = "") => text.split("`").map((piece, n) => (n % 2 ? code(piece) : piece));

export function reference(scene) {
  const draw = ({ info, paths, components: { schemas } }) => {
    const resolve = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").pop()] : schema);
    const typeOf = (schema) => {
      const { anyOf, enum: values, items, format, type } = resolve(schema);
      if (anyOf)
        return anyOf
          .filter((each) => each.type !== "null")
          .map(typeOf)
          .join(" or ");
      return values?.join(", ") ?? (items ? `list of ${typeOf(items)}` : (format ?? type));
    };
    const operation = (path, method, { description, parameters = [], requestBody }) => {
      const body = requestBody ? resolve(requestBody.content["application/json"].schema) : { properties: {} };
      const fields = Object.entries(body.properties).map(([name, schema]) => ({
        name,
        schema,
        in: "body",
        description: schema.description,
      }));
      const row = (field) => [code(field.name), field.in, typeOf(field.schema), prose(field.description)];
      const rows = [...parameters, ...fields].map(row);
      return details(
        summary(tag(method.toUpperCase(), METHODS[method]), code(path), span(prose(description))),
        rows.length > 0 && table(["Name", "In", "Type", "Meaning"], rows, "ruled worded"),
      );
    };
    const all = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, found]) => [path, method, found]),
    );
    return [
      notice(
        "",
        prose(info.description),
        " Every field of every reply is in ",
        a({ href: "api/openapi.json" }, "openapi.json"),
        ".",
      ),
      [...Map.groupBy(all, ([, , found]) => found.tags[0])].map(([name, group]) =>
        card(
          {},
          name,
          group.map((each) => operation(...each)),
        ),
      ),
    ];
  };
  return scene.panel(() => scene.ask("openapi.json"), draw, { place: div({ className: "panel stack" }) });
}
