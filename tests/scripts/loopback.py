"""A web server on the loopback interface that misbehaves on request."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve(content: bytes) -> Iterator[str]:
    """Yields the address. The paths are good, moved, wrong, longer, cut, trickle and silent."""
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            bodies = {"/good": content, "/wrong": content[::-1], "/longer": content + b"!"}
            if self.path in bodies:
                self.start(200, "Content-Length", len(bodies[self.path]))
                self.wfile.write(bodies[self.path])
            elif self.path == "/moved":
                self.start(302, "Location", "/good")
            elif self.path == "/cut":
                self.start(200, "Content-Length", len(content))
                self.wfile.write(content[:-1])
            elif self.path == "/trickle":
                self.start(200, "Content-Length", len(content))
                with suppress(OSError):
                    while not done.wait(0.1):
                        self.wfile.write(b".")
            elif self.path == "/silent":
                done.wait()
            else:
                self.send_error(404)

        def start(self, status: int, header: str, value: object) -> None:
            self.send_response(status)
            self.send_header(header, str(value))
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            done.set()
            server.shutdown()
            thread.join()
