"""Checks through the admin API that each character is in exactly one place."""

import contextlib
import json
import urllib.error
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Optional


class Place(NamedTuple):
    session: Optional[str]  # None if only the store has the character
    version: int
    entities: list  # the components of the player, and then of each of its children


def unless_ended(call, *arguments):
    """For a call on a session that may end at any moment."""
    try:
        return call(*arguments)
    except urllib.error.HTTPError as error:
        if error.code not in (404, 409, 503):
            raise
        return None


def read_world(daemon, session):
    """Each player's id, with its copy of the character."""
    entities, cursor = [], ""
    while cursor is not None:
        page = daemon.call(f"sessions/{session}/entities?limit=500{cursor}")
        entities += page["entities"]
        cursor = None if page["next"] is None else f"&cursor={page['next']}"
    players = {each["id"]: [each["components"]] for each in entities
               if "tw_character" in each["components"]}
    for each in entities:
        players.get(each["parent"], []).append(each["components"])
    return [(own["tw_player"]["id"], Place(session, int(own["tw_character"]["version"]),
                                           [own, *children]))
            for own, *children in players.values()]


@contextlib.contextmanager
def paused(daemons):
    """Gives each session with its daemon, paused after one more tick: a restored session drops its
    outdated copies only on its first."""
    sessions = [(daemon, each["name"]) for daemon in daemons
                for each in daemon.call("sessions")["sessions"]]

    def order_all(command):
        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(lambda each: unless_ended(
                each[0].call, f"sessions/{each[1]}/{command}", {}), sessions))

    order_all("step")
    yield sessions
    order_all("resume")


def audit(daemons, ids):
    """Returns each id's Place. Raises an AssertionError unless the store has its row, and at most
    one world has a copy, which is the one that the row names.

    `daemons` share one store, and each has the `call` of programs.Daemon. No client may be playing,
    so freeze the bot first."""
    with paused(daemons) as sessions:
        copies = [copy for each in sessions for copy in unless_ended(read_world, *each) or []]
        rows = {id: daemons[0].call(f"store/character?id={urllib.parse.quote(id)}") for id in ids}

    places = {}
    for id, copy in copies:
        assert id not in places, f"{id} is in both {places[id].session} and {copy.session}"
        places[id] = copy
    for id, row in rows.items():
        stored = json.loads(row["value"] or "{}").get("entities", [])
        place = places.setdefault(
            id, Place(None, row["version"], [each["components"] for each in stored]))
        assert place.session in (None, row["session"]) and place.version == row["version"], (
            f"{id} is in {place.session} at version {place.version}, but the store has it in "
            f"{row['session']} at version {row['version']}")
    return places
