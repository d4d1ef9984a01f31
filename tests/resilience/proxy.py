"""A TCP proxy on loopback that loses connections on demand."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._open = set()
        self._marker, self.replies_to_lose = b"", 0
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        _hang_up(*self._open.copy())

    def lose_replies(self, marker, count):
        """Deliver the next messages that hold `marker`, and hang up in place of their replies."""
        self._marker, self.replies_to_lose = marker, count

    def close(self):
        _hang_up(self._listener)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        doomed = threading.Event()

        def may_ask(data):
            if self.replies_to_lose > 0 and self._marker in data:
                self.replies_to_lose -= 1
                doomed.set()
            return True

        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._target)) as server:
            self._open.add(client)
            asking = threading.Thread(target=_pump, args=(client, server, may_ask), daemon=True)
            asking.start()
            _pump(server, client, lambda _data: not doomed.is_set())
            asking.join()
            self._open.discard(client)


def _pump(source, sink, may_pass):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while (data := source.recv(65_536)) and may_pass(data):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
