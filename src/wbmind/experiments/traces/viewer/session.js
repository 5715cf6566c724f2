// Loading a session, and what its messages say of the agent at any moment.

const catalog = JSON.parse(byId("catalog").textContent);

/** A written page carries its sessions; a served one asks its server for them. */
async function loadSession(number) {
  const packed = byId(`session-${number}`)?.textContent ?? (await served(`session/${number}`));
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const session = await new Response(stream).json();
  session.byId = new Map(session.events.map((event) => [event.id, event]));
  session.events.forEach((event, index) => Object.assign(event, { index, effects: [] }));
  for (const event of session.events) {
    event.causes = event.causes.flatMap((id) => session.byId.get(id) ?? []);
    for (const cause of event.causes) cause.effects.push(event);
  }
  for (const trial of session.trials) trial.end_ms ??= Infinity;
  return session;
}

let listing = null;

/** A served page starts with one session in its catalog, so that a long trace opens at once. */
function completeCatalog() {
  const isServed = !byId(`session-${catalog.sessions[0]?.session}`);
  listing ??= isServed && served("listing").then((text) => (catalog.sessions = JSON.parse(text)));
  return listing;
}

async function served(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

const trialAt = (session, ms) =>
  session.trials.findLast((trial) => trial.start_ms <= ms) ?? session.trials[0];

/** The state after the message at `index`: bindings, belief, and the latest bids of each loop. */
function mindAt(session, index) {
  const mind = { held: new Map(), belief: null, loops: new Map(), latest: new Map() };
  for (const event of session.events.slice(0, index + 1)) {
    const fields = event.fields;
    mind.latest.set(event.type, event);
    if (event.bindings) {
      for (const binding of event.bindings) {
        const slot = JSON.stringify(binding.key);
        const earlier = mind.held.get(slot);
        const stored = event.type === "Store" ? event : earlier?.stored;
        if (earlier || binding.value !== null) mind.held.set(slot, { ...binding, stored });
      }
    } else if (event.type === "Clear") {
      for (const [slot, { key }] of mind.held) {
        if (key[0] === fields.context && [null, key[1]].includes(fields.role)) {
          mind.held.delete(slot);
        }
      }
    } else if (event.type === "Posterior") {
      mind.belief = fields;
    } else if (event.type === "Release") {
      mind.loops.set(fields.loop, event);
    }
  }
  return mind;
}
