"""The scenarios that every binding passes. Each gets a run.Game of game.lua."""

import itertools

from programs import until
from relay import bind_pair

SCENARIOS = []


def scenario(play=None, needs=()):
    """A binding that leaves out something of `needs` does not play it."""
    if not play:
        return lambda play: scenario(play, needs)
    play.needs = set(needs)
    SCENARIOS.append(play)
    return play


def same(found, wanted):
    assert found == wanted, f"found {found!r}, but wanted {wanted!r}"


def wait_ticks(client, name, count):
    goal = client.figure(name) + count
    client.until(lambda: client.figure(name) >= goal)


# Joining and the mirror.

@scenario
def join(game):
    client = game.join(name="Åda")
    client.expect("event", "Notice", "Åda")
    status = client.status()
    wanted = {"game": "scenarios", "session": "join", "tick_rate": "30", "welcomes": "1",
              "schemas": "1", "input": "Stick", "position": "Position"}
    same({name: status[name] for name in wanted}, wanted)
    same(client.player()["owned"], "1")

    other = game.join()
    guest = client.until(lambda: client.look().keys() - {status["player"]}).pop()
    same(client.look()[guest]["owned"], "0")
    other.command("close")
    client.expect("despawned", guest)


@scenario
def join_over_ipv6(game):
    game.join(address=game.relay(host="::1").address)


@scenario
def join_by_name(game):
    game.join(address=game.address.replace("127.0.0.1", "localhost"))


@scenario
def mirror_under_loss(game):
    relay = game.relay()
    client = game.join(address=relay.address, verify=1, interpolate=0, loss_percent=10,
                       latency_ms=20, jitter_ms=10, seed=7)
    relay.round_trip, relay.loss = 0.03, 0.1
    client.order("mark", 100)
    client.until(client.markers, list(range(1, 101)).__eq__)
    client.order("thin", 3)
    client.order("raise", 1000)
    client.until(client.markers, [1000 + n for n in range(1, 101) if n % 3].__eq__)
    markers = [each for each in client.look().values() if "marker" in each]
    assert all(abs(int(each["marker"]) - 1000 - float(each["x"])) < 0.02 for each in markers)
    client.until(lambda: client.figure("verified") and client.figure("snapshots_lost"))
    same(client.status()["mismatch"], "")
    same(client.figure("mismatches"), 0)
    assert 0 < client.figure("position_bytes") < client.figure("bytes_received")


@scenario
def changes(game):
    client = game.join()
    player = client.status()["player"]
    client.order("mark", 1)
    marker = client.until(lambda: client.look().keys() - {player}).pop()
    client.order("raise", 1)
    client.expect("changed", marker, "Marker")
    client.order("adopt")
    client.expect("reparented", marker)
    same(client.look()[marker]["parent"], player)
    client.order("teleport", 5)
    client.expect("teleported", marker)
    client.order("thin", 1)
    client.expect("despawned", marker)
    life = [note[0] for note in client.notes if note[1] == marker and note[0] != "changed"]
    same(life, "spawned added added reparented teleported removed removed despawned".split())
    same(sorted(client.found("removed", marker)), [("Marker",), ("Position",)])


# Prediction.

def walks_without_a_correction(client):
    """It stays near zero, where a float shows the smallest difference between the two ends."""
    corrections, start = client.figure("corrections"), float(client.player()["newest_x"])
    home = -1 if start > 0 else 1
    for x in (home, -home, home, 0):
        client.command("input", x)
        wait_ticks(client, "predicted", 5)
    last = client.figure("input_tick")
    client.until(lambda: client.figure("tick") > last)
    has_moved = float(client.player()["newest_x"]) != start
    return has_moved and client.figure("corrections") == corrections


@scenario
def predict(game):
    """A busy machine can make an input late, which rightly costs a correction and another walk.
    A step that differs from the server's is corrected in every walk."""
    client = game.join(predict=1)
    client.until(lambda: walks_without_a_correction(client))


@scenario
def predict_ahead_and_correct(game):
    client = game.join(latency_ms=200)
    client.command("mode", 1, 1)
    client.command("input", 1)
    client.until(client.player, lambda seen: float(seen["x"]) > float(seen["newest_x"]) + 0.3 > 0.3)
    client.command("speed", 4)
    wait_ticks(client, "corrections", 5)


@scenario
def predict_spawns(game):
    client = game.join(predict=1)
    client.until(lambda: client.figure("predicted"))

    def spawn(key):
        return next(note[1] for note in client.command("spawn", key) if note[0] == "stand_in")

    client.expect("withdrawn", spawn(1000))
    # On a busy machine an order may be so late that its stand-in is withdrawn first.
    for key in range(20):
        stand_in = spawn(key)
        client.order("throw", key)
        ended = client.until(
            lambda: client.found("confirmed", stand_in) + client.found("withdrawn", stand_in))
        for successor in ended[0]:
            client.until(client.look, lambda seen: successor in seen and stand_in not in seen)
            return
    raise AssertionError("no stand-in was confirmed")


# Messages.

def expect_echoes(client, count):
    client.expect("event", "Notice", "echo", count - 1)
    same(client.found("event", "Notice", "echo"), [(str(n),) for n in range(count)])


@scenario
def events(game):
    client = game.join(loss_percent=10, seed=3)
    for number in range(30):
        client.order("echo", number)
    expect_echoes(client, 30)
    client.until(lambda: client.figure("events_waiting") == 0)


@scenario
def every_type(game):
    client = game.join(name="Ada")
    client.order("sample")
    notices = client.until(lambda: client.found("event", "Notice")[1:])
    same(notices[0][0], "sample is the same")


@scenario
def requests(game):
    client = game.join()
    for verb in ("ignore", "double", "accept", "fly"):
        client.command("request", verb, 21)
    same(client.expect("answered", 2), ("doubled", "42"))
    same(client.expect("answered", 3), ())
    same(client.expect("refused", 4), ("cannot fly",))
    client.order("kick")
    client.expect("state", "closed")
    assert until(lambda: client.found("unanswered", 1))[0][0], "it has no reason"


@scenario
def payloads(game):
    client = game.join(loss_percent=10, seed=5)
    client.order("download", 30000)
    same(client.expect("payload", "map"), ("30000", str(256 * 10000)))
    received = [int(done) for done, size in client.found("progress", "map") if size == "30000"]
    assert received and received == sorted(received) and received[0] < 30000


@scenario
def lists(game):
    client = game.join()
    for items in ("1:2,255:65535", "1:1,2:2,3:3,4:4", "9:0", ""):
        client.command("pack", items)
        client.expect("event", "Pack", items)
        client.until(client.player, lambda player: player.get("bag") == items)


# Keeping the player.

@scenario
def resume(game):
    relay = game.relay()
    client = game.join(address=relay.address)
    player = client.status()["player"]
    relay.blocks_udp = True
    relay.cut_udp()
    relay.cut_tcp()
    client.order("echo", 0)
    client.expect("state", "resuming")
    client.order("echo", 1)
    relay.clear()
    expect_echoes(client, 2)
    same(client.status()["player"], player)
    assert client.figure("welcomes") >= 2
    same(client.found("spawned"), [(player,)])


@scenario
def transfer(game):
    game.join(session="transfer-next")
    client = game.join()
    before = client.status()["player"]
    client.order("travel")
    player, = client.expect("transferred")
    assert client.notes.index(("left_view", before)) < client.notes.index(("transferred", player))
    status = client.status()
    same((status["session"], status["transfers"], status["player"]), ("transfer-next", "1", player))
    client.until(lambda: len(client.look()) == 2)


# Each cause of closing.

def expect_close(client, cause, text):
    found, error = client.expect("state", "closed")
    assert found == cause and text in error, f"closed as {found}: {error}"


@scenario
def closed_other(game):
    expect_close(game.connect(name="é" * 32), "other", "at most 63 bytes")


@scenario
def closed_unreachable(game):
    silent = [game.enter_context(each) for each in bind_pair()]
    address = f"127.0.0.1:{silent[0].getsockname()[1]}"
    expect_close(game.connect(address=address, timeout_ms=300), "unreachable", "0.3 s")


@scenario
def closed_unavailable(game):
    game.daemon.call("sessions", {"name": game.session, "settings": {"seats": 1}})
    game.join()
    expect_close(game.connect(), "unavailable", "the session is full")


def offer_version_9(data):
    if len(data) > 8 and data[0] == 0x82 and data[1] & 0x80:  # a client's WebSocket frame
        start = 8 if data[1] == 0xfe else 6
        mask = itertools.cycle(data[start - 4:start])
        data = data[:start - 4] + bytes(4) + bytes(a ^ b for a, b in zip(data[start:], mask))
    return data.replace(b"\xa7version\x01", b"\xa7version\x09")


@scenario
def closed_incompatible(game):
    relay = game.relay()
    relay.rewrite = offer_version_9
    expect_close(game.connect(address=relay.address), "incompatible", "protocol version 9")


@scenario(needs=["options.components", "options.lenient"])
def closed_incompatible_struct(game):
    expect_close(game.connect(components="extra"), "incompatible", "Missing")
    game.join(components="extra", lenient=1)


@scenario
def closed_ticket(game):
    expect_close(game.connect(ticket="nonsense"), "ticket", "ticket")


@scenario
def closed_refused(game):
    client = game.connect(name="mallory", client_version="1.4", token="sésame")
    expect_close(client, "refused", "not with 1.4 sésame")


@scenario(needs=["options.find"])
def find(game):
    game.join()
    friend = game.join(session="", find='{"session": "find"}')
    same(friend.status()["found"], '[{"session":"find"}]')
    expect_close(game.connect(find='{"code": "ZZZZZZ"}'), "not_found", "no session named ZZZZZZ")
    expect_close(game.connect(find='{"list": {}}'), "listed", "listed")


@scenario
def closed_kicked(game):
    client = game.join()
    client.order("kick")
    expect_close(client, "kicked", "goodbye")
    same(client.status()["cause"], "kicked")
    same(len(client.look()), 1)


@scenario
def closed_replaced(game):
    first = game.join(guest_key="a key")
    game.join(guest_key="a key")
    expect_close(first, "replaced", "somewhere else")


@scenario
def closed_ended(game):
    client = game.join()
    client.order("finish")
    expect_close(client, "ended", "game over")
