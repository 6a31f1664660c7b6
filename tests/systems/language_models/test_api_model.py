"""`ApiModel`, against a stand-in server on loopback."""

import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import results

from lit_rl.core.errors import UserError
from lit_rl.io.files import cache_dir
from lit_rl.loop.trust import require_trusted
from lit_rl.modules import ApiModel, HubModel

pytest.importorskip("openai")
pytestmark = pytest.mark.filterwarnings("ignore:using earlier replies")

KEY = "sk-not-a-real-key"


def completion(text):
    usage = {"prompt_tokens": 7, "completion_tokens": 2}
    return 200, {"choices": [{"message": {"content": text}}], "usage": usage}


class StandIn(ThreadingHTTPServer):
    """`answer` gives the status and the body for a prompt, or None to drop the connection."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}/v1", []
        self.answer = lambda prompt: completion(prompt.upper())

    @property
    def prompts(self):
        return [body["messages"][0]["content"] for body, _ in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((body, self.headers["Authorization"]))
        if answer := self.server.answer(body["messages"][0]["content"]):
            status, content = answer
            is_page = isinstance(content, str)
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("LIT_RL_CACHE", str(tmp_path / "cache"))
    with StandIn() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def evaluation(server, *options):
    model = "--model.policy.model"
    return (
        *("-c", "cooking/language-model", f"{model}=lit_rl.modules.ApiModel"),
        *(f"{model}.name=m", f"{model}.base_url={server.url}"),
        *("--data.levels=1", "--data.test_tasks=3", "--data.max_steps=4", "--run_dir=run"),
        *(f"{model}.{option}" for option in options),
    )


def test_an_evaluation_keeps_prompts_replies_and_token_counts_and_never_the_key(cli, server):
    server.answer = lambda prompt: completion("Thought: \x1b[2J hm.\nAction: inventory")
    printed = cli("test", *evaluation(server, "keep=true"))
    metrics = results("run")["metrics"]
    assert (metrics["test/prompt_tokens"], metrics["test/reply_tokens"]) == (28, 8)
    cli("predict", *evaluation(server))
    task = json.loads(Path("run/predictions.jsonl").read_text().splitlines()[0])
    assert task["actions"] == ["inventory"] * 4 and task["replies"][0].startswith("Thought")
    assert {*task["prompts"]} < {*server.prompts} and len(server.prompts) == 12
    assert {key for _, key in server.requests} == {f"Bearer {KEY}"}
    stored = [path for folder in (Path("run"), cache_dir()) for path in folder.rglob("*.*")]
    assert not any(KEY.encode() in path.read_bytes() for path in stored if path.is_file())
    assert "\x1b" not in printed.out


def test_calls_are_made_together_and_answered_in_order(server):
    together = threading.Barrier(16, timeout=20)
    server.answer = lambda prompt: (together.wait(), completion(prompt.upper()))[1]
    prompts = [*"abcdefghijklmnop"]
    assert (
        "".join(ApiModel("m", server.url, retries=0).replies(prompts * 2)) == "ABCDEFGHIJKLMNOP" * 2
    )
    assert sorted(server.prompts) == prompts


def test_it_tries_again_after_429_500_a_dropped_connection_and_a_slow_reply(server):
    over = threading.Event()
    answers = iter(
        [lambda: (429, {}), lambda: (500, {}), lambda: None, lambda: over.wait(20) and None]
    )
    server.answer = lambda prompt: next(answers, lambda: completion("look"))()
    model = ApiModel("m", server.url, timeout=0.5)
    model._client._calculate_retry_timeout = lambda *_, **__: 0
    assert model("a") == "look" and len(server.requests) >= 5
    over.set()


@pytest.mark.parametrize("content", ["", None])
def test_an_empty_reply_is_a_reply(server, content):
    server.answer = lambda prompt: completion(content)
    assert [ApiModel("m", server.url)("a") for _ in range(2)] == ["", ""]
    assert len(server.requests) == 1


def test_a_reply_in_parts_is_joined_and_one_that_was_cut_to_nothing_is_named(server):
    server.answer = lambda prompt: completion([{"type": "text", "text": t} for t in ("go ", "up")])
    assert ApiModel("m", server.url)("a") == "go up"
    cut = {"choices": [{"message": {"content": None}, "finish_reason": "length"}]}
    server.answer = lambda prompt: (200, cut)
    with pytest.warns(UserWarning, match="raise reply"):
        assert ApiModel("m", server.url)("b") == ""


def test_a_server_on_this_machine_is_reached_without_the_proxy(server, monkeypatch):
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ApiModel("m", server.url, retries=0, timeout=5)("a") == "A"


def test_an_export_that_fails_keeps_its_replies(cli, refused, server):
    assert "no episode" in refused("export", *evaluation(server), "--episodes=2", "--min_score=2")
    calls = len(server.requests)
    cli("export", *evaluation(server), "--episodes=2")
    assert len(server.requests) == calls > 0 and not [*cache_dir().glob("replies-v1/*/*")]


def test_an_evaluation_whose_server_dies_carries_on_with_no_call_repeated(cli, server):
    finished, lock = [], threading.Lock()

    def answer(prompt, most):
        with lock:
            if len(finished) < most:
                finished.append(prompt)
                return completion("inventory")

    server.answer = lambda prompt: answer(prompt, 7)
    refused = cli("test", *evaluation(server, "retries=0"), status=2)
    assert f"no reply from {server.url}" in refused.err.splitlines()[-1]
    server.answer = lambda prompt: answer(prompt, 99)
    cli("test", *evaluation(server))
    assert len(finished) == len({*finished}) == 12


@pytest.mark.parametrize(("keep", "typed"), [("false", "look"), ("true", "inventory")])
def test_a_finished_evaluation_does_not_speak_for_new_weights_under_its_name(
    cli, server, keep, typed
):
    for reply in ("inventory", "look"):
        server.answer = lambda prompt, reply=reply: completion(reply)
        cli("predict", *evaluation(server, f"keep={keep}"))
    task = json.loads(Path("run/predictions.jsonl").read_text().splitlines()[0])
    assert task["actions"] == [typed] * 4


def test_the_limit_counts_only_new_calls(server):
    with pytest.raises(UserError, match="has had its 2 calls"):
        ApiModel("m", server.url, max_calls=2).replies([*"abc"])
    with pytest.warns(UserWarning, match="using earlier replies of m"):
        assert ApiModel("m", server.url, max_calls=1).replies([*"abc"]) == [*"ABC"]
    assert sorted(server.prompts) == [*"abc"]


def test_the_cache_tells_settings_and_samples_apart_and_survives_damage(server):
    server.answer = lambda prompt: completion(str(len(server.requests)))
    settings = {"name": "m"}, {"name": "n"}, {"name": "m", "reply": 5}, {"name": "m"}
    assert [ApiModel(base_url=server.url, **each)("a") for each in settings] == [*"1231"]
    for _ in range(2):
        sampling = ApiModel("m", server.url, temperature=1)
        assert [sampling("a"), sampling("a")] == [*"45"]
    assert ApiModel("m", server.url, cache=False)("a") == "6"
    for path in cache_dir().rglob("*.json"):
        path.write_text("{")
    assert ApiModel("m", server.url)("a") == "7"


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, {"error": {"message": f"bad key {KEY}"}}, "refused the key in $OPENAI_API_KEY"),
        (404, {"error": {"message": "no model m"}}, "no model m; check name and base_url"),
        (
            400,
            {"error": {"message": f"over the\ncontext {KEY}\x1b[2J"}},
            "400 for m: over the context",
        ),
        (429, {"error": {"message": "out of credit"}}, "429 for m: out of credit"),
        (307, {}, "redirects elsewhere"),
        (200, "<html>A home page</html>", "gave no chat completion"),
        (200, {"choices": []}, "gave no chat completion"),
    ],
)
def test_a_failure_is_one_line(cli, server, status, body, cause):
    server.answer = lambda prompt: (status, body)
    refused = cli("test", *evaluation(server, "retries=1"), status=2).err
    assert cause in refused and refused.count("\n") == 1
    assert KEY not in refused and "\x1b" not in refused


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base_url": "127.0.0.1:1/v1"}, "must be an address"),
        ({"base_url": ""}, "must be an address"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1:1"}, "no password or query"),
        ({"base_url": f"http://127.0.0.1:1/v1?key={KEY}"}, "no password or query"),
        ({"key_variable": KEY}, "and not the key"),
        ({"concurrency": 0}, "must be positive"),
    ],
)
def test_a_bad_option_is_refused_and_not_repeated(server, options, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        ApiModel(**{"name": "m", "base_url": server.url} | options)
    assert KEY not in str(refusal.value)


@pytest.mark.slow
def test_a_real_server_says_what_its_model_does_here(cli, monkeypatch, tmp_path):
    name, prompt = "HuggingFaceTB/SmolLM2-135M-Instruct", "Name a colour."
    try:
        expected = HubModel(name, reply=6)(prompt)
    except UserError as error:
        pytest.skip(str(error))
    monkeypatch.setenv("LIT_RL_CACHE", str(tmp_path / "cache"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = Path(sys.executable).with_name("transformers"), "serve", name, "--dtype=float32"
    with subprocess.Popen([*command, "--host=127.0.0.1", f"--port={port}"]) as serving:
        try:
            while serving.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.5)
            server = SimpleNamespace(url=f"http://127.0.0.1:{port}/v1")
            assert ApiModel(name, server.url, reply=6)(prompt) == expected
            cli("test", *evaluation(server, f"name={name}", "reply=4"), "--data.max_steps=1")
        finally:
            serving.terminate()
    metrics = results("run")["metrics"]
    assert metrics["test/prompt_tokens"] > 100 and 0 < metrics["test/reply_tokens"] <= 4


@pytest.mark.parametrize("module", ["modules", "systems.language_models.api_model"])
def test_a_checkpoint_cannot_name_a_server(module):
    with pytest.raises(UserError, match="If you trust its author"):
        require_trusted(Path("theirs.ckpt"), {"class_path": f"lit_rl.{module}.ApiModel"})
