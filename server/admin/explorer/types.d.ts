// The types that the explorer's modules share. Most are the parts of the admin API that it reads:
// ../openapi.json has the full description.

/** A view refreshes itself until the signal aborts. */
type View = (api: import("./api.js").SessionApi, signal: AbortSignal) => HTMLElement;
type ListItem<T> = { node: Element; show: (item: T) => void };
type SelectOption = [value: string, label: string];

/** An entity id, as a string of digits: a number cannot hold its 64 bits. */
type Id = string;

interface Status {
  name: string;
  version: string;
  game: string;
  address: string;
  uptime_s: number;
  draining: boolean;
  needs_ticket: boolean;
  has_rules: boolean;
  sessions: number;
  max_sessions: number;
  players: number;
  max_players: number;
  entities: number;
}

interface Session {
  name: string;
  tick: number;
  players: number;
  entities: number;
  away: number;
  tick_rate: number;
  paused: boolean;
  replay: boolean;
  stuck: boolean;
  stuck_where: string | null;
  tick_ms: number;
  dropped_ticks: number;
}

interface Timeline {
  tick: number;
  first_tick: number;
  last_tick: number;
  speed: number;
  crashed: boolean;
  difference: { tick: number; text: string } | null;
}

interface TimelineMove {
  tick?: number;
  speed?: number;
}

interface Player {
  entity: Id;
  id: string;
  name: string;
  connected: boolean;
  seated: boolean;
  transport: "enet" | "websocket" | "webtransport" | null;
  round_trip_ms: number;
  loss_percent: number;
  budget_bytes_per_second: number;
  bytes_sent: number;
  late_inputs: number;
  silent_ms: number;
  leaving: boolean;
}

interface Field {
  name: string;
  type: string;
  length: number;
  list?: true;
  max_bytes?: number;
  as?: "angle" | "entity";
  min?: number;
  max?: number;
  precision?: number;
  fields?: Field[];
}

interface Component {
  name: string;
  entities: number;
  size: number;
  sync: "all" | "owner" | "none";
  storage: "table" | "sparse";
  fields: Field[];
}

interface Schema {
  game: string;
  events: { name: string; fields: Field[] }[];
  position: string | null;
  components: Component[];
}

interface Table {
  components: string[];
  pairs: number;
  entities: number;
  bytes: number;
}

interface Profile {
  tick: number;
  tick_rate: number;
  game_ns: number;
  replication_ns: number;
  worst_tick: number;
  systems: { name: string; total_ns: number; worst_tick_ns: number }[];
  components: { name: string; bytes: number }[];
}

interface Box {
  min_x: number;
  min_y: number;
  max_x: number;
  max_y: number;
}

/** The response of /map. */
interface MapData {
  bounds: Box | null;
  box: Box;
  count: number;
  total: number;
  entities: { id: Id[]; x: number[]; y: number[]; kind: number[]; seen: boolean[] | null };
  labels: Record<Id, string>;
  kind_names: string[];
  cells: number;
  density: number[] | null;
  view: { x: number; y: number; radius: number | null; seen: number } | null;
}

interface Entity {
  id: Id;
  name: string | null;
  label: string;
  kind: string;
  parent: Id | null;
  has_children: boolean;
  /** Null where the values were not asked for, or are too many. */
  components: Record<string, Record<string, unknown> | null>;
  pairs?: Record<string, Id[]>;
  dead_ids?: Id[];
}

interface Listing {
  session: string;
  players: number;
  max_players: number;
  label: object;
}

interface Call {
  session: string;
  service: string;
  summary: string;
  age_ms: number;
}

interface Collection {
  name: string;
  scores: number;
}

interface StoreRow {
  key: string;
  value: string;
  version: number;
  score: number;
  rank: number | null;
}

interface Answers {
  directory: { sessions: Listing[]; next: string | null };
  calls: { calls: Call[]; count: number };
  store: { collections: Collection[]; next: string | null };
  "store/values": { rows: StoreRow[]; next: string | null };
  "store/ranks": { rows: StoreRow[]; next: number | null };
  "store/value": StoreRow;
  status: Status;
  sessions: { sessions: Session[] };
  schema: Schema;
  players: { players: Player[]; next: number | null };
  tables: { tables: Table[]; next: number | null };
  profile: Profile;
  rules: RuleReports;
  timeline: Timeline;
  map: MapData;
  entities: { entities: Entity[]; next: number | null };
}
