// The two panels that explain: the account of a trial, and the chosen message.

const FIELD_LIMIT = 20000;

function linkRow(event, text, choose) {
  return html(
    "button",
    { class: "link", "data-id": event.id, onclick: () => choose(event) },
    html("time", {}, seconds(event.time_ms)),
    html("span", { class: "sender", style: `--lane: ${laneColor(event.sender)}` }, event.sender),
    html("span", {}, text),
    html("small", {}, `#${event.id}`),
  );
}

function drawAccount(session, account, choose) {
  const badge = html("span", { class: `badge ${account.verdict}` }, account.verdict);
  const rows = account.chain.map((link) => linkRow(session.byId.get(link.id), link.text, choose));
  fill(
    byId("why"),
    html("h2", {}, session.trials.length > 1 ? `Why: trial ${account.trial}` : "Why"),
    html("p", { class: "headline" }, badge, account.outcome),
    account.finding && html("p", { class: "finding" }, account.finding),
    catalog.task === "dm2s" && pairs(account.facts),
    html("h2", {}, "The messages behind it", html("small", {}, "click one to go to it")),
    html("div", { class: "chain" }, rows.length ? rows : muted("No message answers this trial.")),
  );
}

function fieldText(value) {
  const rounded = (_, part) => (typeof part === "number" ? Number(part.toPrecision(6)) : part);
  const text = typeof value === "string" ? value : JSON.stringify(value, rounded);
  return text.length > FIELD_LIMIT ? `${text.slice(0, FIELD_LIMIT)}…` : text;
}

function drawMessage(event, choose) {
  for (const row of byId("why").querySelectorAll(".link")) {
    if (row.classList.toggle("current", Number(row.dataset.id) === event?.id)) reveal(row, row.parentNode);
  }
  if (!event) return fill(byId("message"), muted("This session has no messages."));
  const list = (title, events) =>
    events.length > 0 && [
      html("h2", {}, title),
      events.map((other) => linkRow(other, `${other.type}: ${other.text}`, choose)),
    ];
  const fields = Object.entries(event.fields).map(([name, value]) => [name, fieldText(value)]);
  fill(
    byId("message"),
    html("h2", {}, `Message ${event.id}`, html("small", {}, `from ${event.sender}`)),
    html("p", {}, html("b", {}, event.type), " ", event.text),
    list("Caused by", event.causes),
    html("h2", {}, "Fields"),
    pairs(fields),
    list("Led to", event.effects),
  );
}
