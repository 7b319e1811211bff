// The pictures. Each letter is a pixel of that colour in the palette; T is a hero's tunic.

/** @type {Record<string, string>} */
const PALETTE = {
  k: "#1a1423", w: "#f1ead8", s: "#aab4c4", S: "#6b7489", f: "#f0b98d", y: "#f4c552",
  b: "#9a6233", B: "#5e3a1e", g: "#7cc95a", G: "#468a3c", p: "#9a72cf", P: "#5d3f8f",
  r: "#e5534b", c: "#8be9f0", C: "#38a9c9",
};

/** @type {Record<string, string>} */
const PICTURES = {
  hero: `....rr.... ...ssss... ..ssssss.. ..sfkfkS.. ..SffffS..
         .TTTTTTT.w fTTTTTTTfw ..BByBB..y ..TT.TT... ..BB.BB...`,
  fallen: `.......... ...ssss... ..ssssss.. ..ssSSss.. ..sSSSSs..
           ..ssSSss.. ..ssSSss.. ..ssssss.. .SSSSSSSS. GGGGGGGGGG`,
  slime: `.......... .......... .......... ...gggg... ..gwgggg..
          .gggggggg. .ggkggkgg. gggggggggg GggggggggG .GGGGGGGG.`,
  bat: `.......... P..p..p..P PP.pppp.PP PPprpprpPP PPppppppPP
        P.PpwwpP.P ....pp.... .......... .......... ..........`,
  skeleton: `...wwww... ..wwwwww.. ..wkwwkw.. ..wwwwww.. ...wkkw...
             .w.wwww.w. .wwSwwSww. ...wwww... ...w..w... ..ww..ww..`,
  ogre: `..w....w.. ..gggggg.B .ggrggrggB .ggggggggB .ggwkkwggb
         GGggggggGb GGggggggGg g.bbbbbb.. ..bbBBbb.. ..GG..GG..`,
  chest: `.......... .......... .bbbbbbbb. bbybbbbybb bbybbbbybb
          BBBByyBBBB bbybyybybb bbybbbbybb BByBBBByBB ..........`,
  sword: `........ww .......wws ......wws. .....wws.. .y..wws...
          ..ywws.... ...ys..... ..b.y..... .b...y.... y.........`,
  shield: `.ssssssss. .srrryrrs. .srrryrrs. .syyyyyys. .srrryrrs.
           .srrryrrs. ..srryrs.. ..srryrs.. ...srys... ....ss....`,
  gem: `.......... ..cwcccC.. .cwccccCC. cwccccccCC CCCCCCCCCC
        .cccccCCC. ..ccccCC.. ...ccCC... ....cC.... ..........`,
};

/** @type {Map<string, HTMLCanvasElement>} */
const painted = new Map();

/** @param {string} name */
export function colourOf(name) {
  let hue = 0;
  for (const letter of name) hue = (hue * 31 + 47 * letter.charCodeAt(0)) % 360;
  return `hsl(${hue} 70% 68%)`;
}

/** @param {string} kind @param {string} tunic */
export function sprite(kind, tunic = "") {
  const known = painted.get(kind + tunic);
  if (known) return known;
  const canvas = Object.assign(document.createElement("canvas"), { width: 10, height: 10 });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  (PICTURES[kind] ?? PICTURES.chest).split(/\s+/).forEach((row, y) => {
    [...row].forEach((letter, x) => {
      context.fillStyle = PALETTE[letter] ?? tunic;
      if (letter !== ".") context.fillRect(x, y, 1, 1);
    });
  });
  painted.set(kind + tunic, canvas);
  return canvas;
}
