const timeoutMs = 10000;
// A tab in the background still shows its title.
const backgroundMs = 15000;

// read gives a route's JSON, or throws an error whose message is fit to show.
async function read(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(path, { ...post, signal: AbortSignal.timeout(timeoutMs) });
  if (reply.ok) return reply.json();
  const said = await reply.json().catch(() => ({}));
  if (said.code === "wrong_token") location.reload(); // which asks for the token
  throw new Error(said.error ?? said.errors?.[0]?.message ?? `HTTP ${reply.status}`);
}

// poll never has two requests open, and rests while what it draws cannot be seen.
// It returns a function that has it ask again at once.
export function poll(path, everyMs, { wanted = () => true, inBackground = false, body = () => null, draw, failed = () => {} }) {
  let askedAt = -Infinity;
  async function loop() {
    for (;;) {
      const seen = wanted() && (!document.hidden || inBackground);
      if (seen && Date.now() - askedAt >= (document.hidden ? backgroundMs : everyMs)) {
        askedAt = Date.now();
        const unlessOutdated = (show) => (value) => askedAt > 0 && show(value);
        await read(path, body()).then(unlessOutdated(draw), unlessOutdated((error) => failed(error.message))).catch(reportError);
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  loop();
  return () => (askedAt = -Infinity);
}
