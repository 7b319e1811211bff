"""A client written from docs/protocol.md alone. It shares nothing with the C code."""

import os
import random
import time

import enet
import msgpack

from leaves import Layout, in_use
from mirror import Mirror
from payloads import Payloads, is_chunk
from cipher import NO_PSK, RELIABLE, UNSEQUENCED, Cipher, public_key

INPUT_LEAD_TICKS = 4
FEATURES = ("lists", "adaptive_coding")


def clock_ms():
    return int(time.monotonic() * 1000)


class Client:
    """`loss` is the share of channel 1's packets that it drops, each way."""

    def __init__(self, port, name, loss=0, seed=0, features=FEATURES):
        self.port = port
        self.hello = {"type": "hello", "session": "", "name": name, "verify": 1,
                      "features": features}
        self.loss, self.random = loss, random.Random(seed)
        self.dropped = 0
        self.welcome = self.mirror = self.goodbye = self.resume_token = None
        self.input = None  # Values by leaf name, held until they are replaced.
        self.round_trip_ms = None
        self.events, self.unacked = [], []
        self.events_in = self.events_out = 0
        self.answers, self.payloads = [], Payloads()
        self.audits = []  # Each with the entities that the mirror had at its tick.

    def connect(self, psk=NO_PSK, **credential):
        self.secret, self.psk, self.cipher = os.urandom(32), psk, None
        self.offer = msgpack.packb(
            {"type": "offer", "version": 1, "key": public_key(self.secret), **credential})
        self.mirror = None
        self.host = enet.Host(None, 1, 2, 0, 0)
        self.peer = self.host.connect(enet.Address(b"127.0.0.1", self.port), 2)

    def resume(self):
        """Abandons the connection without closing it, and opens another."""
        self.connect(self.cipher.resume_key, **{"pass": self.resume_token})

    def quit(self):
        self.send(UNSEQUENCED, b"")
        self.host.flush()

    def send(self, channel, payload):
        packet = self.cipher.encrypt(channel, payload) if self.cipher else payload
        flags = enet.PACKET_FLAG_UNSEQUENCED if channel else enet.PACKET_FLAG_RELIABLE
        self.peer.send(channel, enet.Packet(packet, flags))

    def send_control(self, **message):
        self.send(RELIABLE, msgpack.packb(message))

    def drops_packet(self):
        lost = self.random.random() < self.loss
        self.dropped += lost
        return lost

    def poll(self):
        previous_tick = self.mirror and self.mirror.newest
        event = self.host.service(1)
        while event.type != enet.EVENT_TYPE_NONE:
            if event.type == enet.EVENT_TYPE_CONNECT:
                self.send(RELIABLE, self.offer)
            elif event.type == enet.EVENT_TYPE_RECEIVE and event.channelID == RELIABLE:
                self.on_message(event.packet.data)
            elif event.type == enet.EVENT_TYPE_RECEIVE and not self.drops_packet():
                self.on_snapshot(event.packet.data)
            event = self.host.service(0)
        if self.mirror and self.mirror.newest not in (previous_tick, self.mirror.welcome_tick):
            self.send_client_packet()
            if self.payloads.is_under_way():
                self.send_receipt()

    def on_message(self, packet):
        payload = self.cipher.decrypt(RELIABLE, packet) if self.cipher else None
        message = msgpack.unpackb(payload or packet)
        if not payload and message["type"] not in ("answer", "goodbye", "retry"):
            raise ValueError(f"{message['type']} came in the clear")
        if message["type"] == "answer":
            self.cipher = Cipher(self.secret, message["key"], self.offer, packet, self.psk)
            self.send_control(**self.hello)
        elif hasattr(self, "on_" + message["type"]):
            getattr(self, "on_" + message["type"])(message)

    def on_pass(self, message):
        self.resume_token = message["pass"]

    def on_goodbye(self, message):
        self.goodbye = message

    on_retry = on_goodbye

    def on_welcome(self, welcome):
        if self.welcome and self.welcome["epoch"] != welcome["epoch"]:
            self.events_in = self.events_out = 0
            self.unacked = []
        self.welcome, self.schema = welcome, welcome["schema"]
        self.input_layout = "input" in self.schema and Layout(self.schema["input"])
        self.mirror = Mirror(welcome)
        self.inputs = {}
        self.early_audits, self.audited_views = {}, {}
        self.send_control(type="ready", tick=welcome["tick"])
        if self.unacked:
            first = self.events_out - len(self.unacked)
            self.send_control(type="events", first=first, list=self.unacked)

    def on_snapshot(self, packet):
        payload = self.cipher and self.cipher.decrypt(UNSEQUENCED, packet)
        if payload and is_chunk(payload):
            self.on_chunk(payload)
            return
        header = payload and self.mirror and self.mirror.receive(payload)
        if not header:
            return
        if header.echo:
            ping, held_ms, _ = header.echo
            self.round_trip_ms = max((clock_ms() - ping) % 65536 - held_ms, 0)
        if header.audited:
            self.audited_views[header.tick] = self.mirror.entities(), self.mirror.is_complete()
            self.pair_audit(header.tick)

    def on_payload(self, header):
        self.payloads.announce(header)
        self.send_receipt()

    def on_chunk(self, packet):
        whole_before = len(self.payloads.whole)
        self.payloads.add_chunk(packet)
        if len(self.payloads.whole) > whole_before:
            self.send_receipt()

    def send_receipt(self):
        self.send_control(type="receipt", **self.payloads.receipt(self.mirror.newest))

    def on_audit(self, audit):
        self.early_audits[audit["tick"]] = audit
        self.pair_audit(audit["tick"])

    def pair_audit(self, tick):
        if tick in self.early_audits and tick in self.audited_views:
            self.audits.append((self.early_audits.pop(tick), *self.audited_views.pop(tick)))

    def send_client_packet(self):
        newest = self.mirror.newest
        input_tick = newest + INPUT_LEAD_TICKS
        if self.input is not None:
            block = self.input_layout.block(self.input)
            self.inputs = {tick: self.inputs.get(tick, (16 * INPUT_LEAD_TICKS, block))
                           for tick in range(input_tick, newest, -1)}
        ping = clock_ms(), self.round_trip_ms or 0
        packet = self.mirror.client_packet(ping, self.input_layout, input_tick,
                                           list(self.inputs.values()))
        if not self.drops_packet():
            self.send(UNSEQUENCED, packet)

    def trims_lists(self):
        return "lists" in self.welcome.get("features", [])

    def send_event(self, name, values, request=None):
        layouts = [Layout(each) for each in self.schema["client_events"]]
        kind = [layout.name for layout in layouts].index(name)
        leaves = [leaf for leaf in layouts[kind].leaves
                  if not self.trims_lists() or in_use(leaf, values)]
        event = [kind, self.mirror.newest, *(values[leaf.name] for leaf in leaves)]
        if request:
            event = {"request": request, "event": event}
        self.send_control(type="events", first=self.events_out, list=[event])
        self.events_out += 1
        self.unacked.append(event)

    def on_heard(self, message):
        del self.unacked[:len(self.unacked) - (self.events_out - message["events"])]

    def read_event(self, event):
        kind, _, *values = event
        layout = Layout(self.schema["server_events"][kind])
        named = {}
        for leaf in layout.leaves:
            if not self.trims_lists() or in_use(leaf, named):
                named[leaf.name] = values.pop(0)
        if values:
            raise ValueError(f"{layout.name} has {len(values)} values too many")
        return layout.name, named

    def on_events(self, message):
        for item in message["list"][self.events_in - message["first"]:]:
            if isinstance(item, list):
                self.events.append(self.read_event(item))
            else:
                outcome = self.read_event(item["event"]) if "event" in item else item.get("refused")
                self.answers.append((item["request"], outcome))
            self.events_in += 1
        self.send_control(type="heard", events=self.events_in)

    def world(self):
        """Each entity's components, by its id."""
        entities = self.mirror.entities() if self.mirror else {}
        return {id: self.mirror.components(version) for id, version in entities.items()}

    def player(self):
        version = self.mirror and self.mirror.entities().get(self.welcome["player"])
        return version and self.mirror.components(version)
