import { connect } from "tickwire";
import type { Echo, Entity, OddGame } from "./types";

declare const process: { argv: string[] };

function check(holds: boolean) {
  if (!holds) throw new Error("a value differs");
}

const client = await connect<OddGame>(process.argv[2]);
const player: Entity = client.player;
while (!player.has("Tag")) await new Promise((wake) => setTimeout(wake, 5));

const names = player.get("Names")!;
check(names.class === 1 && names.class_ === 2 && names["1st"] === 3 && names.end === 4);
check(player.get("3d")!.a === 5);
const kinds = player.newest("Kinds")!;
check(kinds.who === player && kinds.friends[0] === player && kinds.flags[1] && kinds.text === "é");
check(kinds.items[1].label === "axe" && kinds.items[1].marks[1] === 7);

client.input({ x: 1 });
const sent = { u64: 2n ** 64n - 1n, items: [kinds.items[1]] };
const answer: Echo = (await client.request("Echo", sent)).fields;
check(answer.u64 === sent.u64 && answer.items[0].marks[0] === 6);
client.close();

export function mistakes() {
  // @ts-expect-error: the component is not synced
  player.get("Hidden");
  // @ts-expect-error: nor is the field
  names.secret;
  // @ts-expect-error: the field is a number
  client.input({ x: "left" });
  // @ts-expect-error: it is no event
  client.send("Names");
}
