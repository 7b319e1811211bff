// Tickwire's client for browsers and Node.js. docs/browser.md is its manual.

/**
 * The structs of a game, by name. `connect<MyGame>(url)` checks a program against them.
 * Without it, any name and any field is allowed.
 */
export interface Game {
  components: object;
  input: object;
  serverEvents: object;
  clientEvents: object;
}

export interface AnyGame extends Game {
  components: Record<string, any>;
  input: Record<string, any>;
  serverEvents: Record<string, any>;
  clientEvents: Record<string, any>;
}

type Component<G extends Game> = keyof G["components"] & string;

/** Joins a game. `url` is the daemon's web address, and in a page it may be relative. */
export function connect<G extends Game = AnyGame>(
  url: string | URL,
  options?: Options<G>,
): Promise<Client<G>>;

/** The sessions that have labels, in order of their names. */
export function listSessions<Label = Record<string, any>>(
  url: string | URL,
  options?: ListOptions,
): Promise<Listing<Label>[]>;

type Plain = string | number | boolean;

export interface ListOptions extends Pick<Options, "ticket" | "transport" | "timeoutMs" | "signal"> {
  /** For each key of a label: its value, a list of values, or a range. */
  filter?: Record<string, Plain | Plain[] | { min?: number; max?: number }>;
  /** Only sessions with at least so many free seats. */
  seats?: number;
  /** 50 by default, and up to 200. */
  limit?: number;
  /** The last session of the previous page. */
  after?: string;
}

export interface Listing<Label = Record<string, any>> {
  session: string;
  players: number;
  maxPlayers: number;
  label: Label;
}

/** A request to the directory. docs/directory.md has its options, under their names in JSON. */
export type Find =
  | { session: string }
  | { code: string }
  | { create: Record<string, Plain> }
  | {
      match: Record<string, Plain>;
      players?: number;
      minPlayers?: number;
      waitSeconds?: number;
      skill?: number;
      skillRange?: number;
      party?: string;
      partySize?: number;
    };

export interface Options<G extends Game = AnyGame> {
  session?: string;
  /** In place of `session`. */
  find?: Find;
  /** The player's, in up to 63 bytes of UTF-8. */
  name?: string;
  ticket?: string;
  guestKey?: string;
  /** Both are for the game's `admit` to check. */
  clientVersion?: string;
  token?: string;
  /** Runs one tick of one of the player's entities, as the server will. */
  predict?: (step: Step<G>) => void;
  /** True by default. */
  interpolate?: boolean;
  /** Allows only this one. By default WebTransport is tried first. */
  transport?: Transport;
  /** Of silence or a busy server, before giving up. 10,000 by default. */
  timeoutMs?: number;
  /** Stops a `connect` that has not finished. */
  signal?: AbortSignal;
  /** Regularly compares the mirror with the server's true values. */
  verify?: boolean;
  /** These four simulate a bad network, on top of the real one. */
  latencyMs?: number;
  jitterMs?: number;
  lossPercent?: number;
  seed?: number;
}

export type Transport = "webtransport" | "websocket";
export type State = "connected" | "resuming" | "closed";

export interface Client<G extends Game = AnyGame> {
  readonly state: State;
  /** Why the client closed. Null until then, and after `close`. */
  readonly error: TickwireError | null;
  /** Of the newest connection. */
  readonly transport: Transport;
  readonly player: Entity<G>;
  /** One object, which always has the current figures. */
  readonly status: Readonly<Status>;
  /** The names of those that the server syncs. */
  readonly components: Component<G>[];
  /** These two are as in the options, and may change at any time except in a step. */
  interpolate: boolean;
  predict: ((step: Step<G>) => void) | null;

  /**
   * Brings the mirror up to date. Call it before drawing a frame; without frames it is automatic.
   */
  poll(): State;
  /** Visits each entity that has the component. The view moves on after each call. */
  each<Name extends Component<G>>(
    name: Name,
    visit: (entity: Entity<G>, value: Readonly<G["components"][Name]>) => void,
  ): void;
  /** The only entity that has the component. Null if none or several do. */
  single(name: Component<G>): Entity<G> | null;
  /** Sets what the player is doing, until the next call. Fields that are left out are zero. */
  input(fields: Partial<G["input"]>): void;
  /** False if the client is closed, or if 256 events are waiting for the server. */
  send<Name extends keyof G["clientEvents"] & string>(
    name: Name,
    fields?: Partial<G["clientEvents"][Name]>,
  ): boolean;
  /**
   * Sends an event that the game should answer. It rejects with a TickwireError, whose cause is
   * "refused", "unanswered", or "not_sent".
   */
  request<Name extends keyof G["clientEvents"] & string>(
    name: Name,
    fields?: Partial<G["clientEvents"][Name]>,
  ): Promise<Answer>;
  /**
   * Predicts a spawn, and gives its stand-in. Null if the game has no tw_spawn_key, if 128 are
   * waiting, or if the client is closed.
   */
  spawn(
    key: number,
    components: { [Name in Component<G>]?: Partial<G["components"][Name]> },
  ): Entity<G> | null;
  /** Listens to one of the game's events. Returns a function that stops listening. */
  onEvent<Name extends keyof G["serverEvents"] & string>(
    name: Name,
    listener: (fields: G["serverEvents"][Name], tick: number) => void,
  ): () => void;
  /** Listens to one kind of change. Returns a function that stops listening. */
  on<Kind extends keyof Listeners>(kind: Kind, listener: Listeners<G>[Kind]): () => void;
  /** How many of the bytes received were values of this component. */
  bytesOf(name: Component<G>): number;
  /** Leaves the session, and empties the mirror. */
  close(): void;
}

export interface Listeners<G extends Game = AnyGame> {
  state(state: State): void;
  spawned(entity: Entity<G>): void;
  added(entity: Entity<G>, name: Component<G>): void;
  changed(entity: Entity<G>, name: Component<G>): void;
  removed(entity: Entity<G>, name: Component<G>, last: any): void;
  reparented(entity: Entity<G>): void;
  teleported(entity: Entity<G>): void;
  despawned(entity: Entity<G>): void;
  leftView(entity: Entity<G>): void;
  /** To `status.session`. Every entity has left the view, and this is the new player. */
  transferred(player: Entity<G>): void;
  progress(name: string, received: number, size: number): void;
  payload(name: string, bytes: Uint8Array): void;
  confirmed(standIn: Entity<G>, successor: Entity<G>): void;
  withdrawn(standIn: Entity<G>): void;
}

/** One of the server's events. The name is null if the game answered with none. */
export interface Answer {
  name: string | null;
  fields: any;
}

/** There is one object for each id, so entities can be compared, and used as keys. */
export interface Entity<G extends Game = AnyGame> {
  readonly id: bigint;
  /** Whether it is in the mirror, and belongs to this player. */
  readonly owned: boolean;
  readonly parent: Entity<G> | null;
  has(name: Component<G>): boolean;
  /** A view of the component, which always has the values to draw. */
  get<Name extends Component<G>>(name: Name): Readonly<G["components"][Name]> | null;
  /** A copy as of the newest tick received, neither interpolated nor predicted. */
  newest<Name extends Component<G>>(name: Name): G["components"][Name] | null;
  /** In a step of this entity, a view of the component for the step to change. */
  predicted<Name extends Component<G>>(name: Name): G["components"][Name] | null;
}

export interface Step<G extends Game = AnyGame> {
  entity: Entity<G>;
  /** Rounded as the server will have it. */
  input: G["input"];
  /** In seconds, rounded to a float. */
  dt: number;
  tick: number;
  /** True if it was run before, so that its sounds and effects have been played. */
  replay: boolean;
}

export interface Status {
  game: string;
  /** The names of the game's input, and of the component that places its entities. */
  input: string | null;
  position: string | null;
  tickRate: number;
  tick: number;
  drawnTick: number;
  inputTick: number;
  complete: boolean;
  welcomes: number;
  schemas: number;
  waiting: string;
  session: string;
  /** The answer to `find`, as JSON. */
  found: string;
  transfers: number;
  roundTripMs: number;
  jitterMs: number;
  delayMs: number;
  leadMs: number;
  bytesReceived: number;
  bytesSent: number;
  snapshotsReceived: number;
  snapshotsLost: number;
  inputsSent: number;
  lateInputs: number;
  eventsWaiting: number;
  predicted: number;
  corrections: number;
  verified: number;
  mismatches: number;
  mismatch: string;
}

export type Cause =
  | "other"
  | "unreachable"
  | "unavailable"
  | "incompatible"
  | "ticket"
  | "refused"
  | "kicked"
  | "replaced"
  | "ended"
  | "not_found"
  | "listed"
  | "unanswered"
  | "not_sent";

/** Why a client could not join or was closed, or a request failed, in a line for the player. */
export class TickwireError extends Error {
  constructor(message: string, cause: Cause);
  cause: Cause;
}
