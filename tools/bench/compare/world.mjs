// The groups that measure one world, with no network: its ECS, its indexes and its saves.
import { atLeast, atMost, ratioRow, row } from "./table.mjs";

const ECS_TARGETS = [
  ["iterate", "array", 1.1],
  ["iterate_2500", "array", 1.1],
  ["iterate_1000000", "array", 1.1],
  ["iterate_fragmented", "entt", 0.6],
  ["spawn", "entt", 0.5],
  ["spawn_bulk", "entt", 0.1],
  ["despawn", "entt", 0.6],
  ["add_remove_table", "entt", 2],
  ["add_remove_sparse", "entt", 0.9],
  ["get_random", "entt", 0.8],
];
const PEER_NAMES = { array: "the array", entt: "EnTT" };

export async function ecs(programs) {
  const run = await programs.bench("ecs");
  for (const [operation, peer, limit] of ECS_TARGETS) {
    const both = [run[operation].tickwire, run[operation][peer]];
    ratioRow(`ecs: ${operation} over ${PEER_NAMES[peer]}`, both, "ns", atMost(limit));
  }
  const ours = (key) => run[key].tickwire;
  row("ecs: bytes for each of a million entities", ours("bytes_per_entity"), atMost(40));
  row("ecs: speed on two workers over one", ours("speedup_on_two_workers"), atLeast(1.7));
  row("Lua: a system by column over C", ours("lua_columns_over_c"), atMost(4));
  row("Lua: a system by row over C", ours("lua_rows_over_c"));
  row("rules: over Lua by row", ours("rules_over_c") / ours("lua_rows_over_c"), atMost(1.2));
}

export async function spatial(programs) {
  const run = await programs.bench("spatial");
  for (const side of [32, 64]) {
    const compare = (figure, boards, part, target) => {
      const both = boards.map((board) => run[`${board}_${side}`][part]);
      ratioRow(`${side} x ${side} cells: ${figure}`, both, "ms", target);
    };
    const [plain, plainQuery] = ["non_fragmenting", "non_fragmenting_query"];
    compare("moves, plain pair over grid", [plain, "grid"], "move_ms", atMost(4));
    compare("moves, fragmenting pair over grid", ["pair", "grid"], "move_ms");
    compare("lookups, plain pair over grid", [plain, "grid"], "lookups_ms");
    compare("lookups, plain pair, query over list", [plainQuery, plain], "lookups_ms", atMost(2));
    compare("lookups, fragmenting pair, query over list", ["query", "pair"], "lookups_ms", atMost(2));
    compare("a pass, fragmenting pair over grid", ["pair", "grid"], "pass_ms");
  }
}

export async function saves(programs) {
  const run = await programs.bench("saves");
  const quarterOfATick = atMost(1000 / 30 / 4);
  row("saves: the longest that a capture holds up a tick, ms", run.capture_worst_ms, quarterOfATick);
  ratioRow("saves: a capture over a plain copy", [run.capture_ms, run.plain_copy_ms], "ms");
  row("saves: preparing and the checksum, outside the tick, ms", run.prepare_ms + run.checksum_ms);
  row("saves: restoring, ms", run.restore_ms);
}

export async function scaling(programs) {
  const run = await programs.bench("scaling");
  const children = [run.children_ms_per_tick, run.no_children_ms_per_tick];
  const joins = [run.large_join_ns_per_byte, run.small_join_ns_per_byte];
  const rays = [run.rewound_shots_ms_per_tick, run.present_shots_ms_per_tick];
  ratioRow("scaling: a parent with 5,000 children over one with none", children, "ms", atMost(2));
  ratioRow("scaling: a byte of a join to 1,000,000 entities over 20,000", joins, "ns", atMost(2));
  ratioRow("scaling: 100 rewound rays over rays in the present", rays, "ms", atMost(4));
}
