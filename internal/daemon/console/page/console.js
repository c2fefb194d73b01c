// The officer's console: follows the booth and takes the officer's actions.
import * as api from "./api.js";
import { $, ask, element, words } from "./dom.js";
import { refreshHealth } from "./health.js";
import { showCrossing, showRecent } from "./views.js";

let state = null; // the booth's, or null while it is out of reach
let crossing = null; // the one on show
let picked = null; // the id of an earlier crossing that the officer has opened
let tab = "advice";
let newest = 0; // answers to older refreshes are dropped
let waiting = 0; // refreshes that have no answer yet

async function refresh() {
  const turn = ++newest, id = picked ?? state?.crossing ?? state?.result?.crossing;
  // Advice on one traveller must not stay up while the next is being fetched.
  if (crossing?.crossing !== id || !state) showCrossing(state, (crossing = null), picked !== null);
  waiting++;
  const fetched = state && id ? await api.get(`crossings/${id}`).catch(() => null) : null;
  waiting--;
  if (turn !== newest) return;
  showCrossing(state, (crossing = fetched), picked !== null);
  if (!state) return;
  if (tab === "recent") showRecent(await api.get("crossings"), open);
  if (tab === "network") await showNetwork();
}

async function showNetwork() {
  const picture = $("#network"), old = picture.src;
  if (crossing) picture.src = URL.createObjectURL(await api.getBlob(`crossings/${crossing.crossing}/network.svg`));
  picture.hidden = !crossing;
  URL.revokeObjectURL(old);
}

// The place that was tapped comes to the middle.
function zoom({ target: picture, offsetX, offsetY }) {
  const frame = $("#network-frame"), before = picture.width;
  picture.classList.toggle("zoomed");
  const factor = picture.width / before;
  frame.scrollTo(offsetX * factor - frame.clientWidth / 2, offsetY * factor - frame.clientHeight / 2);
}

function open(id) {
  picked = id;
  showTab("advice");
}

function showTab(name) {
  tab = name;
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.ariaCurrent = button.dataset.tab === name ? "true" : null;
    $(`#tab-${button.dataset.tab}`).hidden = button.dataset.tab !== name;
  }
  refresh();
}

async function signIn() {
  const id = await ask("Your officer id");
  if (id) sessionStorage.setItem("officer", ($("#officer").textContent = id));
  return id;
}

const officer = async () => sessionStorage.getItem("officer") ?? signIn();

function findingButton(hazard, findings) {
  const note = element("small", {}, "not checked");
  const button = element("button", { tone: "idle", value: hazard }, words(hazard), note);
  button.onclick = () => {
    const next = findings[hazard] === undefined ? true : findings[hazard] ? false : undefined;
    findings[hazard] = next;
    [button.dataset.tone, note.textContent] = next ? ["stop", "present"] : next === false ? ["go", "absent"] : ["idle", "not checked"];
  };
  return button;
}

// The dialog keeps the crossing that it was opened on, whoever steps up meanwhile.
async function decide() {
  const { crossing: id, summary, outcomes, time } = crossing, who = await officer();
  if (!who) return;
  const dialog = $("#decision"), findings = {}, correction = Boolean(outcomes?.length);
  $("#decision-title").textContent =
    `${correction ? "Correct" : "Decide"} the crossing of ${new Date(time).toLocaleTimeString([], { hourCycle: "h23" })}`;
  $("#findings").replaceChildren(...Object.keys(summary.hazards).map((hazard) => findingButton(hazard, findings)));
  $("#decision .error").textContent = "";
  for (const button of dialog.querySelectorAll("[data-decision]")) {
    button.onclick = async () => {
      try {
        await api.send("POST", `crossings/${id}/decision`, { officer: who, decision: button.dataset.decision, findings, correction });
        dialog.close();
        picked = null;
      } catch (error) {
        $("#decision .error").textContent = words(error.message);
      }
      refresh();
    };
  }
  dialog.showModal();
}

async function toggleManual() {
  const manual = state?.mode !== "manual", who = await officer();
  if (who) await api.send("PUT", "manual", { manual, officer: who }).catch((error) => ($("#subline").textContent = words(error.message)));
}

for (const button of document.querySelectorAll("[data-tab]")) button.onclick = () => showTab(button.dataset.tab);
$("#officer").textContent = sessionStorage.getItem("officer") ?? "Sign in";
$("#officer").onclick = signIn;
$("#manual").onclick = toggleManual;
$("#decide").onclick = decide;
$("#banner").onclick = () => picked && open(null);
$("#network").onclick = zoom;
$("[data-close]").onclick = () => $("#decision").close();

// Beliefs move between states, as the sensors report.
setInterval(() => state?.mode === "screening" && tab !== "recent" && !waiting && refresh(), 700);
setInterval(() => state && refreshHealth(), 3000);
api.follow((next) => {
  const contactChanged = !state !== !next;
  // A referral or a fault needs the officer more than the past does.
  if (next?.mode !== state?.mode && ["waiting_for_officer", "manual"].includes(next?.mode)) picked = null;
  state = next;
  if (contactChanged) refreshHealth();
  refresh();
});
