// Arena's structs, as ../components.h has them. Only the type checker reads this file.
import * as tickwire from "/tickwire/client.js";

export type Client = tickwire.Client<Arena>;
export type Entity = tickwire.Entity<Arena>;
export type Step = tickwire.Step<Arena>;

export type Position = { x: number; y: number };
export type Heading = { angle: number };
export type Player = { name: string; coins: number; kills: number };
export type Shots = { count: number; ready_tick: number };
export type Controls = {
  move_x: number;
  move_y: number;
  aim: number;
  fire: boolean;
  beam: boolean;
};

export interface Arena {
  components: {
    Position: Position;
    Heading: Heading;
    Health: { points: number };
    Player: Player;
    Inventory: { cells: number; beam_ready_tick: number };
    Shots: Shots;
    Dead: { until_tick: number };
    Magnetic: { until_tick: number };
    Enemy: {};
    Bullet: {};
    Coin: {};
    Magnet: {};
  };
  input: Controls;
  serverEvents: {
    Chat: { name: string; text: string };
    Kill: { killer: string; victim: string };
    Beam: { shooter: Entity | null; victim: Entity | null; from: Position; to: Position };
  };
  clientEvents: { Say: { text: string } };
}
