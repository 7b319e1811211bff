"""A bad network on loopback, between clients and a port of the daemon, for TCP and UDP alike."""

import asyncio
import random
import socket
import threading

FRONT, BACK = "127.0.0.1", "127.0.0.2"


def bind_pair(host=FRONT):
    """A TCP and a UDP socket with one port number."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    while True:
        tcp = socket.create_server((host, 0), family=family)
        udp = socket.socket(family, socket.SOCK_DGRAM)
        try:
            udp.bind(tcp.getsockname())
            return tcp, udp
        except OSError:
            tcp.close()
            udp.close()


class Relay:
    """The test may change the conditions at any time.

    The daemon tells a page its own UDP port. So by default the relay expects the daemon at the
    relay's own port number, on another address.
    """

    def __init__(self, daemon_address=None, host=FRONT):
        self.clear()
        self.random = random.Random(1)
        self.tcp, self.udp = bind_pair(host)
        self.port = self.tcp.getsockname()[1]
        self.address = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.url = f"http://{self.address}/"
        self.daemon_address = daemon_address or f"{BACK}:{self.port}"
        daemon_host, daemon_port = self.daemon_address.split(":")
        self.daemon = (daemon_host, int(daemon_port))
        self.upstreams, self.streams = {}, set()
        self.thread = threading.Thread(target=asyncio.run, args=[self.run()], daemon=True)
        self.started = threading.Event()
        self.thread.start()
        self.started.wait()

    def clear(self):
        self.round_trip, self.loss, self.blocks_udp = 0, 0, False
        self.datagrams = self.lost = 0
        self.rewrite = bytes  # of each datagram and each read from a stream

    def cut_tcp(self):
        self.loop.call_soon_threadsafe(lambda: [each.transport.abort() for each in self.streams])

    def cut_udp(self):
        """Gives each client a new port, as a router does that has restarted."""
        self.loop.call_soon_threadsafe(self.close_upstreams)

    def close_upstreams(self):
        while self.upstreams:
            _, upstream = self.upstreams.popitem()
            self.loop.remove_reader(upstream)
            upstream.close()

    def stop(self):
        self.loop.call_soon_threadsafe(self.stopping.set)
        self.thread.join()
        for each in (self.udp, *self.upstreams.values()):
            each.close()

    async def run(self):
        self.loop, self.stopping = asyncio.get_running_loop(), asyncio.Event()
        self.loop.add_reader(self.udp, self.from_client)
        async with await asyncio.start_server(self.connect, sock=self.tcp):
            self.started.set()
            await self.stopping.wait()

    def forward(self, sender, data, address):
        self.datagrams += 1
        if self.blocks_udp or self.random.random() < self.loss:
            self.lost += 1
        else:
            self.loop.call_later(self.round_trip / 2, sender.sendto, self.rewrite(data), address)

    def from_client(self):
        data, client = self.udp.recvfrom(65536)
        if client not in self.upstreams:
            upstream = self.upstreams[client] = socket.socket(type=socket.SOCK_DGRAM)
            upstream.bind((FRONT, 0))
            self.loop.add_reader(
                upstream, lambda: self.forward(self.udp, upstream.recv(65536), client))
        self.forward(self.upstreams[client], data, self.daemon)

    async def connect(self, from_client, to_client):
        writers = {to_client}
        try:
            from_daemon, to_daemon = await asyncio.open_connection(*self.daemon)
            writers.add(to_daemon)
            self.streams |= writers
            await asyncio.gather(self.pipe(from_client, to_daemon),
                                 self.pipe(from_daemon, to_client))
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
            data = self.rewrite(data)
            due = max(due + 1e-6, self.loop.time() + delay)
            self.loop.call_at(due, lambda data=data: writer.is_closing() or writer.write(data))
        await asyncio.sleep(max(due - self.loop.time(), 0) + 0.001)
        writer.close()
