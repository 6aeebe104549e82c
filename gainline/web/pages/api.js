// Requests to the gateway, and the live link to one game.

const REQUEST_MS = 6000;
// The gateway sends something every two seconds.
const SILENCE_MS = 5000;
const RETRY_MS = 700;

export const gamePath = (key) => `/api/games/${key.split("/").map(encodeURIComponent).join("/")}`;
export const keyOf = (game) => `${game.league}/${game.game}`;

export async function request(path, method = "GET", body = undefined, timeoutMs = REQUEST_MS) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeoutMs);
  let response, text;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(path, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: abort.signal,
    });
    text = await response.text();
  } catch {
    throw new Error("The gateway does not answer.");
  } finally {
    clearTimeout(timer);
  }
  const isJson = response.headers.get("content-type") === "application/json";
  if (response.ok) return JSON.parse(text);
  throw Object.assign(new Error(isJson ? JSON.parse(text).error : text), {
    status: response.status,
  });
}

export const enterEvent = (key, event) => request(`${gamePath(key)}/events`, "POST", event);

// Runs `work` again and again, never twice at once. Returns a function that stops it.
export function repeat(everyMs, work, onFailure = () => {}) {
  let stopped = false;
  (async () => {
    while (!stopped) {
      await work().catch(onFailure);
      await new Promise((resume) => setTimeout(resume, everyMs));
    }
  })();
  return () => (stopped = true);
}

// Keeps `game` up to date, and calls `onChange` after each message and each loss of the link.
export function follow(key, game, options, onChange) {
  let socket = null;
  let heardMs = 0;

  function close() {
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
  }

  function lose() {
    close();
    game.online = false;
    onChange();
  }

  function check() {
    // After sleep or lost Wi-Fi a socket can look open for minutes.
    if (socket && Math.abs(Date.now() - heardMs) > SILENCE_MS) lose();
    if (socket) return;
    const query = new URLSearchParams({ ...options, cursor: game.cursor });
    heardMs = Date.now();
    socket = new WebSocket(
      `${location.origin.replace("http", "ws")}${gamePath(key)}/live?${query}`,
    );
    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      // What waited in the socket through a sleep would set the clock wrong.
      if (Math.abs(Date.now() - heardMs) > SILENCE_MS) return lose();
      heardMs = Date.now();
      game.take(JSON.parse(data));
      onChange();
    };
  }

  const timer = setInterval(check, RETRY_MS);
  const listening = new AbortController();
  addEventListener("offline", lose, { signal: listening.signal });
  document.addEventListener("visibilitychange", check, { signal: listening.signal });
  check();
  return () => {
    clearInterval(timer);
    listening.abort();
    close();
  };
}
