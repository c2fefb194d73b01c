// The booth's health, on both pages, with the offer to set a time that it does not know.
import * as api from "./api.js";
import { $, words } from "./dom.js";
import { showHealth } from "./views.js";

function show(health) {
  showHealth(health);
  $("#no-time").hidden = health.clock.believed;
  if (health.clock.believed) $("#no-time .error").textContent = "";
  // Whoever taps sees what they vouch for.
  $("#set-time").textContent = `Set the time to ${new Date().toLocaleString([], { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" })}`;
}

export const refreshHealth = () => api.get("health").then(show, () => ($("#no-time").hidden = true));

$("#set-time").onclick = () =>
  api.send("PUT", "time", { time: new Date() }).then(show, (error) => ($("#no-time .error").textContent = words(error.message)));
