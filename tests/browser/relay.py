"""A bad network on loopback, between a browser and the daemon's web port.

The daemon tells a page its own UDP port, so the relay has the same port number on another address.
"""

import asyncio
import random
import socket
import threading

FRONT, BACK = "127.0.0.1", "127.0.0.2"


def bind_pair():
    """A TCP and a UDP socket with one port number."""
    while True:
        tcp, udp = socket.create_server((FRONT, 0)), socket.socket(type=socket.SOCK_DGRAM)
        try:
            udp.bind(tcp.getsockname())
            return tcp, udp
        except OSError:
            tcp.close()
            udp.close()


class Relay:
    """The test may change the conditions at any time."""

    def __init__(self):
        self.clear()
        self.random = random.Random(1)
        self.tcp, self.udp = bind_pair()
        self.port = self.tcp.getsockname()[1]
        self.url = f"http://{FRONT}:{self.port}/"
        self.daemon_address = f"{BACK}:{self.port}"
        self.upstreams, self.streams = {}, set()
        self.thread = threading.Thread(target=asyncio.run, args=[self.run()], daemon=True)
        self.started = threading.Event()
        self.thread.start()
        self.started.wait()

    def clear(self):
        self.round_trip, self.loss, self.blocks_udp = 0, 0, False
        self.datagrams = self.lost = 0

    def cut_tcp(self):
        self.loop.call_soon_threadsafe(lambda: [each.transport.abort() for each in self.streams])

    def stop(self):
        self.loop.call_soon_threadsafe(self.stopping.set)
        self.thread.join()
        for each in (self.udp, *self.upstreams.values()):
            each.close()

    async def run(self):
        self.loop, self.stopping = asyncio.get_running_loop(), asyncio.Event()
        self.loop.add_reader(self.udp, self.from_browser)
        async with await asyncio.start_server(self.connect, sock=self.tcp):
            self.started.set()
            await self.stopping.wait()

    def forward(self, sender, data, address):
        self.datagrams += 1
        if self.blocks_udp or self.random.random() < self.loss:
            self.lost += 1
        else:
            self.loop.call_later(self.round_trip / 2, sender.sendto, data, address)

    def from_browser(self):
        data, browser = self.udp.recvfrom(65536)
        if browser not in self.upstreams:
            upstream = self.upstreams[browser] = socket.socket(type=socket.SOCK_DGRAM)
            upstream.bind((FRONT, 0))
            self.loop.add_reader(
                upstream, lambda: self.forward(self.udp, upstream.recv(65536), browser))
        self.forward(self.upstreams[browser], data, (BACK, self.port))

    async def connect(self, from_browser, to_browser):
        writers = {to_browser}
        try:
            from_daemon, to_daemon = await asyncio.open_connection(BACK, self.port)
            writers.add(to_daemon)
            self.streams |= writers
            await asyncio.gather(self.pipe(from_browser, to_daemon),
                                 self.pipe(from_daemon, to_browser))
        except (OSError, asyncio.CancelledError):
            pass
        self.streams -= writers
        for each in writers:
            each.close()

    async def pipe(self, reader, writer):
        """TCP sends a lost segment again a round trip later, and all that follows waits for it."""
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        due = 0
        while data := await reader.read(65536):
            delay = self.round_trip * (1.5 if self.random.random() < self.loss else 0.5)
            due = max(due + 1e-6, self.loop.time() + delay)
            self.loop.call_at(due, lambda data=data: writer.is_closing() or writer.write(data))
        await asyncio.sleep(max(due - self.loop.time(), 0) + 0.001)
        writer.close()
