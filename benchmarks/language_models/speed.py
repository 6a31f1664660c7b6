"""How much sooner `ApiModel` ends 16 games with its calls together than in series."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from lit_rl.datamodules.cooking import CookingData

from benchmarks.store import save
from lit_rl.acting import LanguageModelActor
from lit_rl.agents import ReferenceAgent
from lit_rl.modules import ApiModel

GAMES, STEPS, DELAY = 16, 5, 0.2


class _Server(ThreadingHTTPServer):
    request_queue_size = 2 * GAMES


class _Slow(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(DELAY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "inventory"}}]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def seconds(url: str, concurrency: int) -> float:
    data = CookingData(levels=1, test_tasks=GAMES, max_steps=STEPS)
    model = ApiModel("stand-in", url, "NO_KEY", concurrency=concurrency, cache=False)
    agent, env, tasks = (
        ReferenceAgent(LanguageModelActor(model)),
        data.make_env(False),
        data.tasks("test"),
    )
    model("The first call imports what the others need.")
    start = time.perf_counter()
    agent.play(env, tasks)
    return time.perf_counter() - start


def main() -> None:
    with _Server(("127.0.0.1", 0), _Slow) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        save("api-speed", {"series": seconds(url, 1), "together": seconds(url, GAMES)})
        server.shutdown()


if __name__ == "__main__":
    main()
