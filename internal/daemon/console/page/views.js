// Draws the page from what the booth reports.
import { $, bar, element, logScale, percent, range, words } from "./dom.js";

const stageNames = {
  pre_screening: "Advance", id_validation: "Document", authentication: "Face", concealed_objects: "Radar",
};
const advice = {
  proceed: { tone: "go", headline: "Proceed" },
  refer: { tone: "hold", headline: "Refer to officer" },
  none: { tone: "idle", headline: "Traveller left" },
};
const goodSubstates = new Set(["cleared", "verified", "matched", "clear"]);
const sensorTones = { working: "go", degraded: "hold", failed: "stop" };

const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
const decisionOf = (crossing) => crossing.outcomes?.at(-1);

function banner(state, crossing, past) {
  if (!state) return { tone: "stop", headline: "No contact", subline: "The booth is not answering. Screen by hand." };
  if (state.mode === "manual" && !past) return { tone: "stop", headline: "Manual", subline: state.why };
  if (crossing?.assessment) {
    const doing = state.prompt ? words(state.prompt.code) : "Checking";
    return { tone: "busy", headline: "Screening", subline: `${doing} · ${percent(crossing.referral)} chance of referral` };
  }
  if (!crossing && state.mode !== "idle") return { tone: "busy", headline: words(state.mode), subline: "" };
  if (!crossing?.summary) return { tone: "idle", headline: "Ready", subline: "Waiting for a traveller." };

  const { summary } = crossing, decision = decisionOf(crossing), { tone, headline } = advice[summary.recommendation];
  const subline = [clock(crossing.time), decision && `${words(decision.decision)} by ${decision.officer}`, summary.transaction]
    .filter(Boolean).join(" · ");
  // Old advice must never look like advice on whoever stands there now.
  if (past) return { tone: "idle", headline: `Earlier: ${summary.recommendation}`, subline };
  if (state.prompt) return { tone, headline, subline };
  return { tone: "idle", headline: "Ready", subline: `Last: ${headline.toLowerCase()} · ${subline}` };
}

function stage({ name, status, substate, required }, current) {
  let tone = "idle";
  if (status === "done" && goodSubstates.has(substate)) tone = "go";
  else if (name === current) tone = "busy";
  else if (required && (status === "done" || !current) || substate === "flagged") tone = "hold";
  return element("li", { tone }, stageNames[name], element("small", {}, words(substate)));
}

function gauge(name, { p, interval }, scale, ticks, tone) {
  return element("div", { className: "gauge" },
    element("p", {}, name, element("b", {}, percent(p)), element("small", {}, range(interval))),
    bar(scale, { bounds: interval, point: p, tone }),
    element("div", { className: "scale" }, ...ticks.map((tick) => element("span", {}, tick))));
}

function reason({ text, weight, advisory }) {
  const raises = !weight || weight > 1, factor = raises ? weight : 1 / weight;
  const size = factor >= 1000 ? "1000+" : Number(factor?.toPrecision(2));
  const effect = [advisory && "advisory", weight && `risk ${raises ? "×" : "÷"}${size}`].filter(Boolean).join(", ");
  return element("li", { tone: advisory ? "idle" : raises ? "hold" : "go" }, element("span", {}, text), element("small", {}, effect));
}

const row = (name, marks, text) =>
  element("div", { className: "row" }, element("span", {}, name), bar(logScale, marks), element("small", {}, text));

function metrics({ risk, consensus }) {
  const [low, centre, high] = risk.fuzzy;
  return [
    row("Point", { point: risk.p }, percent(risk.p)),
    row("Interval", { bounds: risk.interval }, range(risk.interval)),
    row("DS", { bounds: risk.ds }, range(risk.ds)),
    row("DSm", { bounds: risk.dsm }, range(risk.dsm)),
    row("Fuzzy", { bounds: [low, high], point: centre }, range([low, high])),
    element("div", { className: "row dim" }, element("span", {}, "Conflict"), element("span", {}), element("small", {}, percent(consensus.conflict))),
  ];
}

function hazard([name, { assessed, p, interval, limit }]) {
  if (!assessed) return row(words(name), {}, "not assessed");
  return row(words(name), { bounds: interval, point: p, limit, tone: interval[1] < limit ? "go" : "hold" }, percent(p));
}

const amount = (value) => String(Number(value.toFixed(value < 10 ? 2 : 0)));

const prospects = (estimates) => ["proceed", "refer"].map((name) =>
  element("p", { className: "prospect" }, element("span", {}, `Learned: ${name}`),
    element("small", {}, `damage ${amount(estimates[name].damage)} · benefit ${amount(estimates[name].benefit)}`)));

export function showCrossing(state, crossing, past) {
  const { tone, headline, subline } = banner(state, crossing, past);
  if (state) $("#booth").textContent = state.booth;
  $("#banner").dataset.tone = tone;
  $("#headline").textContent = headline;
  $("#subline").textContent = subline;
  $("#manual").textContent = state?.mode === "manual" ? "Back to automatic" : "Switch to manual";
  $("#decide").disabled = !state || !crossing?.summary;
  $("#decide").textContent = crossing && decisionOf(crossing) ? "Correct decision" : "Decide";

  const belief = state && (crossing?.summary ?? crossing?.assessment);
  const fill = (selector, build) => $(selector).replaceChildren(...(belief ? build() : []));
  fill("#stages", () => belief.stages.map((s) => stage(s, crossing.assessment && state.stage)));
  fill("#gauges", () => [
    gauge("Risk", belief.risk, logScale, ["0.001%", "", "0.1", "1", "", "100%"], "busy"),
    gauge("Trust", belief.trust, (p) => p, ["0%", "50", "100%"], "busy"),
    ...(belief.estimates ? [element("div", { id: "estimates" }, ...prospects(belief.estimates))] : []),
  ]);
  fill("#reasons", () => belief.reasons.map(reason));
  fill("#metrics", () => metrics(belief));
  fill("#hazards", () => Object.entries(belief.hazards).map(hazard));
}

export function showRecent(crossings, open) {
  $("#recent").replaceChildren(...crossings.map((crossing) => {
    const { summary } = crossing, decision = decisionOf(crossing);
    return element("li", {}, element("button", { onclick: () => open(crossing.crossing) },
      element("span", { className: "dim" }, clock(crossing.time)),
      element("b", { tone: advice[summary.recommendation].tone }, words(summary.recommendation)),
      element("span", {}, summary.recommendation === "proceed" ? `Risk ${percent(summary.risk.p)}` : summary.reasons[0]?.text ?? ""),
      element("span", { className: "dim" }, decision ? words(decision.decision) : "")));
  }));
}

export function showHealth({ sensors, warnings, trustworthiness }) {
  $("#sensors").replaceChildren(...Object.entries(sensors)
    .filter(([, { status }]) => status !== "absent")
    .map(([name, { status }]) => element("li", { tone: sensorTones[status], title: status }, name)));
  $("#warnings").replaceChildren(
    element("li", {}, element("span", {}, "Trustworthiness of the booth"), element("b", {}, percent(trustworthiness))),
    ...warnings.map(({ code, text, severity }) =>
      element("li", { tone: severity === "critical" ? "stop" : "hold" }, element("span", {}, text), element("small", {}, code))));
  const tab = $("[data-tab=health]");
  if (warnings.length) tab?.setAttribute("data-count", warnings.length);
  else tab?.removeAttribute("data-count");
}
