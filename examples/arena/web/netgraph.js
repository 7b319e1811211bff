// The last few seconds of the connection, from the client's status.
import { CYAN, GOLD, GREEN, RED, WHITE } from "./colours.js";
import { byId, contextOf, textElement } from "./dom.js";

/** @typedef {import("/tickwire/client.js").Status & { seconds: number }} Sample */

const SAMPLES = 80;
const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

/**
 * The oldest is first.
 * @type {Sample[]}
 */
const samples = [];

const panel = /** @type {HTMLDetailsElement} */ (byId("network"));
panel.open = innerWidth > 720 && innerHeight > 480;

/** @param {Sample} old @param {Sample} now @param {"bytesReceived" | "bytesSent"} counter */
const kilobytesPerSecond = (old, now, counter) =>
  (now[counter] - old[counter]) / (now.seconds - old.seconds) / 1000;

/**
 * Bars are bytes received, red where a snapshot was lost. The line is the round trip, and a dot is
 * a correction.
 */
function drawPlot() {
  const plot = contextOf("graph");
  const { width, height } = plot.canvas;
  const pitch = width / SAMPLES;
  const base = height - 12;
  const rates = samples
    .slice(1)
    .map((now, i) => kilobytesPerSecond(samples[i], now, "bytesReceived"));
  const mostRate = Math.max(0.1, ...rates);
  const longestMs = Math.max(50, ...samples.map((sample) => sample.roundTripMs));

  plot.clearRect(0, 0, width, height);
  plot.beginPath();
  rates.forEach((rate, i) => {
    const [old, now] = [samples[i], samples[i + 1]];
    const x = width - pitch * (rates.length - i);
    plot.fillStyle = now.snapshotsLost > old.snapshotsLost ? RED : `${CYAN}88`;
    plot.fillRect(x, base, pitch - 2, -2 - (0.7 * base * rate) / mostRate);
    plot.fillStyle = GOLD;
    if (now.corrections > old.corrections) plot.fillRect(x - 1, base + 5, 6, 6);
    plot.lineTo(x + pitch / 2, base - (0.9 * base * now.roundTripMs) / longestMs);
  });
  plot.lineWidth = 3;
  plot.strokeStyle = GREEN;
  plot.stroke();
}

/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/** @param {Sample} old @param {Sample} now */
function listFigures(old, now) {
  const lost = now.snapshotsLost - old.snapshotsLost;
  const figures = [
    ["ping", `${now.roundTripMs.toFixed()} ms`, GREEN],
    ["jitter", `${now.jitterMs.toFixed()} ms`, WHITE],
    ["down", `${kilobytesPerSecond(old, now, "bytesReceived").toFixed(1)} kB/s`, CYAN],
    ["up", `${kilobytesPerSecond(old, now, "bytesSent").toFixed(1)} kB/s`, WHITE],
    ["lost", percent(lost, lost + now.snapshotsReceived - old.snapshotsReceived), RED],
    ["late", percent(now.lateInputs - old.lateInputs, now.inputsSent - old.inputsSent), WHITE],
    ["delay", `${now.delayMs.toFixed()} ms`, WHITE],
    ["lead", `${now.leadMs.toFixed()} ms`, WHITE],
    ["corrected", `${now.corrections - old.corrections}`, GOLD],
    ["tick", `${now.tick}`, WHITE],
  ];
  byId("figures").replaceChildren(
    ...figures.flatMap(([name, text, colour]) => [
      textElement("dt", name),
      textElement("dd", text, colour),
    ]),
  );
}

/** @param {import("./arena").Client} client @param {number} seconds */
export function updateNetGraph({ status, transport }, seconds) {
  const now = { ...status, seconds };
  if (samples.push(now) > SAMPLES + 1) samples.shift();
  byId("link").textContent = `${TRANSPORT_NAMES[transport]} · ${now.roundTripMs.toFixed()} ms`;
  if (!panel.open || samples.length < 2) return;
  drawPlot();
  listFigures(samples[0], now);
}
