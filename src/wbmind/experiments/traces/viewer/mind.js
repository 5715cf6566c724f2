// The middle column: working memory, the posterior over rules, and the basal ganglia.

const RECENT_MS = 400;

function setUpMind(session) {
  const has = (...types) => session.events.some((event) => types.includes(event.type));
  byId("mind").hidden = !has("Store", "Query", "Posterior", "Bids");
  byId("belief-panel").hidden = !has("Posterior", "Bids");
  byId("ganglia-panel").hidden = !has("Bids");
}

function drawMind(session, mind, now) {
  const held = [...mind.held.values()].sort((a, b) => a.name.localeCompare(b.name));
  const bindings = held.map((binding) =>
    bindingRow(binding, binding.stored === mind.latest.get("Store")),
  );
  fill(byId("memory"), bindings.length ? bindings : muted("Nothing is held."));
  fill(byId("belief"), mind.belief ? beliefRows(mind.belief) : muted("No evidence yet."));
  const releases = [...mind.loops.values()].filter((event) => now - event.time_ms < RECENT_MS);
  releases.sort((a, b) => b.fields.pallidum.length - a.fields.pallidum.length);
  const loops = releases.map((release) => loopRows(session, release));
  fill(byId("ganglia"), loops.length ? loops : muted("Nothing is being released."));
}

function bindingRow({ name, value, text }, isFresh) {
  const numbers = value?.values;
  const cell = (number) =>
    number === null
      ? html("i", { class: "unknown" })
      : html("i", { style: `--level: ${100 * number}%`, title: Number(number).toFixed(3) });
  const shown = numbers
    ? [html("span", { class: "code" }, numbers.map(cell)), html("small", {}, text)]
    : html("b", {}, value === null ? "lost" : text);
  const state = value === null ? "lost" : isFresh ? "fresh" : "";
  return html("div", { class: `binding ${state}` }, html("span", {}, name), shown);
}

function meter(name, share, text, isBest) {
  const bar = html("div", { style: `width: ${100 * share}%` });
  return html(
    "div",
    { class: isBest ? "meter best" : "meter" },
    html("span", {}, name),
    html("div", { class: "track" }, bar),
    html("span", {}, text),
  );
}

function beliefRows({ variants, probabilities }) {
  const top = Math.max(...probabilities);
  return probabilities.map((share, index) =>
    meter(variants[index], share, `${Math.round(100 * share)}%`, share === top),
  );
}

function loopRows(session, { fields }) {
  const names = session.byId.get(fields.bids)?.fields.names ?? [];
  const full = Math.max(...fields.pallidum) || 1;
  const channels = names.map((name, index) => [name, fields.pallidum[index] ?? 0, index === fields.choice]);
  channels.sort((a, b) => b[2] - a[2] || a[1] - b[1]);
  const rows = channels.map(([name, output, won]) => meter(name, output / full, output.toFixed(2), won));
  return [html("p", { class: "muted" }, `${fields.loop} loop`), rows];
}
