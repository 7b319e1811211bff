// Draws Tickwire beside Colyseus as an SVG: one panel a figure, and one pair of bars a scene.

const [WIDTH, LEFT, LONGEST_BAR, BAR, PAIR, PANEL_TOP] = [760, 72, 230, 16, 46, 64];
const SERIES = [
  { key: "ours", name: "Tickwire", colour: "#0b6bcb" },
  { key: "peer", name: "Colyseus", colour: "#a9b1bb" },
];

const text = (x, y, label, attributes = "") =>
  `<text x="${x}" y="${y}" ${attributes}>${label}</text>`;
const box = (x, y, width, height, colour) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${colour}"/>`;

// Each pair has its own scale, since the scenes differ a hundredfold and the ratio is the point.
function pair(left, top, { scene, ...values }, show) {
  const bars = SERIES.map(({ key, colour }, row) => {
    const length = Math.max(
      1,
      Math.round((LONGEST_BAR * values[key]) / Math.max(values.ours, values.peer)),
    );
    const y = top + row * (BAR + 2);
    return (
      box(left, y, length, BAR, colour) + text(left + length + 6, y + BAR - 4, show(values[key]))
    );
  });
  return [text(left - 8, top + BAR + 5, scene, 'text-anchor="end"'), ...bars];
}

// `panels` is [{ title, pairs: [{ scene, ours, peer }] }].
export function chart(panels, show) {
  const height = PANEL_TOP + PAIR * panels[0].pairs.length + 4;
  const legend = SERIES.map(
    ({ name, colour }, index) =>
      box(LEFT + 100 * index, 12, 12, 12, colour) + text(LEFT + 100 * index + 18, 23, name),
  );
  const bodies = panels.flatMap(({ title, pairs }, column) => {
    const left = LEFT + (column * WIDTH) / panels.length;
    return [
      text(left, PANEL_TOP - 12, title, 'font-weight="bold"'),
      ...pairs.flatMap((values, row) => pair(left, PANEL_TOP + row * PAIR, values, show)),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}"` +
      ' font-family="sans-serif" font-size="13" fill="#1f2328">',
    box(0, 0, WIDTH, height, "#fff"),
    ...legend,
    text(LEFT + 210, 23, "Shorter is better. Each pair has its own scale.", 'fill="#59636e"'),
    ...bodies,
    "</svg>\n",
  ].join("\n");
}
