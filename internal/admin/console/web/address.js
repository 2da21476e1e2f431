// The address holds the whole view, so that it can be shared, reloaded and gone back to:
// #view?filters or #decisions/id?filters.

const defaults = { route: "", show: "", hours: "1", search: "" };

export function readAddress() {
  const [, view, id, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/);
  const given = new URLSearchParams(query);
  const filters = Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, given.get(name) ?? value]));
  return { view: ["findings", "try"].includes(view) ? view : "decisions", id, filters };
}

/** The address of a view. It keeps the present filters unless it is given others. */
export function addressOf(view, id, filters = readAddress().filters) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([name, value]) => value !== defaults[name])));
  return `#${view}${id ? `/${id}` : ""}${query && `?${query}`}`;
}
