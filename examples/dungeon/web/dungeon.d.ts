// The game's structs, as its Lua declares them. Only the type checker reads this file.
import * as tickwire from "/tickwire/client.js";

export type Client = tickwire.Client<Dungeon>;
export type Entity = tickwire.Entity<Dungeon>;
export type Step = tickwire.Step<Dungeon>;

export type Position = { x: number; y: number };
export type Controls = { x: number; y: number; attack: boolean };
export type Item = { kind: string; power: number; price: number; number: number };

export interface Dungeon {
  components: {
    Position: Position;
    Map: { text: string };
    Health: { points: number; most: number };
    Hero: { gold: number; found: number; sold: number };
    Item: Item;
    Loot: { kind: string; power: number };
    Monster: { kind: string };
    Board: { leaders: { name: string; gold: number }[] };
    Rank: { place: number };
    tw_profile: { name: string; away: boolean };
    Boss: {};
    Fallen: {};
    Travelling: {};
  };
  input: Controls;
  serverEvents: {
    Chat: { name: string; text: string };
    Notice: { text: string };
    Swing: { by: Entity | null };
    Hit: { x: number; y: number; damage: number; on_hero: boolean };
  };
  clientEvents: {
    Say: { text: string };
    Sell: { item: Entity };
    Create: {};
    Join: { code: string };
    Match: {};
    Leave: {};
  };
}
