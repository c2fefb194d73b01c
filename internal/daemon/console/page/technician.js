// The technician's page: health and, in maintenance, live views and calibration.
import * as api from "./api.js";
import { $, ask, words } from "./dom.js";
import { refreshHealth } from "./health.js";

let active = false;

function describe(name, sighting, more) {
  if (!sighting) return `${name}: no signal`;
  const range = sighting.range_m && `${sighting.range_m.toFixed(2)} m`;
  return [`${name}: ${sighting.present ? "in the zone" : "zone empty"}`, range, more].filter(Boolean).join(" · ");
}

function outline(pen, face) {
  if (!face) return;
  const { width, height } = pen.canvas, [left, top, right, bottom] = face;
  Object.assign(pen, { strokeStyle: "#3ecf8e", lineWidth: width / 100 });
  pen.strokeRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
}

async function drawPicture(camera) {
  $("#picture-note").textContent = describe("Camera", camera, camera?.fault && words(camera.fault));
  const image = camera && await api.getBlob("maintenance/picture").then(createImageBitmap).catch(() => null);
  if (!image) return;
  const canvas = $("#picture"), pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = camera.rotate % 180 ? [image.height, image.width] : [image.width, image.height];
  pen.setTransform(new DOMMatrix().translate(canvas.width / 2, canvas.height / 2).rotate(camera.rotate));
  pen.drawImage(image, -image.width / 2, -image.height / 2);
  pen.resetTransform();
  image.close();
  outline(pen, camera.face);
}

function drawHeat(heat) {
  const measured = heat?.tenths.filter(Boolean).sort((a, b) => a - b) ?? [], [cold, hot] = [measured[0], measured.at(-1)];
  $("#heat-note").textContent = describe("Heat", heat, hot && `${cold / 10} to ${hot / 10} °C`);
  if (!heat) return;
  const image = new ImageData(heat.width, heat.tenths.length / heat.width);
  heat.tenths.forEach((tenths, i) => {
    const warmth = (tenths - cold) / Math.max(hot - cold, 50);
    image.data.set([510 * warmth, 420 * warmth - 170, 90 - 200 * warmth + 330 * warmth ** 4, 255], 4 * i);
  });
  const pen = Object.assign($("#heat"), { width: image.width, height: image.height }).getContext("2d");
  pen.putImageData(image, 0, 0);
  outline(pen, heat.face);
}

function drawRadar(radar) {
  $("#radar-note").textContent = describe("Radar", radar);
  const canvas = $("#radar"), pen = canvas.getContext("2d"), metres = 3, topDB = 60, floor = canvas.height - 30;
  pen.reset();
  if (!radar) return;
  const x = (range) => (range / metres) * canvas.width;
  pen.fillStyle = "#3ecf8e30";
  pen.fillRect(x(radar.near_m), 0, x(radar.far_m - radar.near_m), floor);
  Object.assign(pen, { fillStyle: "#9fadbd", font: "22px sans-serif", textAlign: "center", strokeStyle: "#5aa9ff", lineWidth: 3 });
  for (let range = 1; range < metres; range++) pen.fillText(`${range} m`, x(range), canvas.height - 4);
  radar.motion_db?.forEach((level, i) => pen.lineTo(x(radar.first_m + i * radar.step_m), floor * (1 - Math.max(level, 0) / topDB)));
  pen.stroke();
}

function calibrationText(calibration) {
  if (!calibration) return "";
  const { step, seconds_left: left, problems = [], zones } = calibration;
  const task = step === "empty" ? "Keep the booth empty and quiet" : "Stand in the traveller's place and talk";
  if (left > 0) return `${task}: ${Math.ceil(left)} s`;
  const result = zones ? `Add to these sensors in the config, then reload:\n${zones}` : problems.length ? "" : "The booth is empty, and its background is learned.";
  return [...problems, result].join("\n");
}

async function refresh() {
  const views = await api.get("maintenance").catch(() => null);
  active = Boolean(views);
  $("#views").hidden = !active;
  $("#maintenance").textContent = active ? "End maintenance" : "Begin maintenance";
  if (!active) return document.querySelectorAll("canvas").forEach((canvas) => canvas.getContext("2d").reset());
  drawHeat(views.heat);
  drawRadar(views.radar);
  $("#level").value = views.level_db ?? -80;
  $("#level-note").textContent = `Microphone: ${views.level_db === undefined ? "no signal" : `${views.level_db.toFixed(0)} dB`}`;
  $("#outcome").textContent = calibrationText(views.calibration);
  await drawPicture(views.camera);
}

$("#maintenance").onclick = async () => {
  const technician = sessionStorage.getItem("technician") ?? await ask("Your id. The booth goes to manual, and this is journalled.");
  if (!technician) return;
  sessionStorage.setItem("technician", technician);
  await api.send("PUT", "maintenance", { maintenance: !active, technician }).catch((error) => alert(words(error.message)));
};
for (const button of document.querySelectorAll("[data-step]")) {
  button.onclick = () => api.send("POST", "maintenance/calibration", { step: button.dataset.step });
}

$("#booth").textContent = (await api.get("state")).booth;
refreshHealth();
setInterval(refreshHealth, 2000);
for (;;) {
  await refresh();
  await new Promise((resume) => setTimeout(resume, active ? 200 : 700));
}
