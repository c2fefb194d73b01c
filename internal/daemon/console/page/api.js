// The booth's local API, with the token if the booth asks for one.
import { ask } from "./dom.js";

async function request(path, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`v1/${path}`, { ...options, headers });
    if (response.ok) return response;
    if (response.status !== 401) throw new Error((await response.json()).error);
    if (token === sessionStorage.getItem("token")) {
      // A header cannot carry other characters, so fetch would fail before the booth could refuse them.
      const typed = (await ask("The console's token", "password")) ?? "";
      sessionStorage.setItem("token", typed.replace(/[^ -~]/g, "?"));
    }
  }
}

export const get = async (path) => (await request(path)).json();
export const getBlob = async (path) => (await request(path)).blob();
export const send = async (method, path, body) => (await request(path, { method, body: JSON.stringify(body) })).json();

// The booth repeats its state every ten seconds, so a longer silence is a fault.
const silenceMs = 25000;

// follow calls back with each state, and with null while the booth is out of
// reach. EventSource cannot send a token, so the stream is read by hand.
export async function follow(onState) {
  for (;;) {
    try {
      const reader = (await request("events")).body.pipeThrough(new TextDecoderStream()).getReader();
      for (let pending = ""; ; ) {
        const watchdog = setTimeout(() => reader.cancel(), silenceMs);
        const { value, done } = await reader.read().finally(() => clearTimeout(watchdog));
        if (done) break;
        const events = (pending + value).split("\n\n");
        pending = events.pop();
        if (events.length) onState(JSON.parse(events.at(-1).slice("data: ".length)));
      }
    } catch {
      // Shown below, like the end of the stream.
    }
    onState(null);
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}
