"""`lit-rl play` with an agent: its beliefs and values, in the terminal and as a page."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lit_rl.cli.watching import write_page
from lit_rl.reporting.thoughts import Turn

PLAY = ["play", "level-1", "--ckpt_path=zoo:cooking/agent"]
MARKUP = "</script><img src=x onerror=alert(1)><!-- &amp; GAME_DATA \u2028"
MARKED_TURNS = [
    Turn("", "Opening", 0, [("player", "hall", "at")], [], [(MARKUP, 1.0)], []),
    Turn(
        MARKUP,
        MARKUP,
        1,
        [(MARKUP, "hall", "at"), ("exit", MARKUP + "2", "east_of")],
        [],
        [],
        [(MARKUP, 0.5)],
    ),
]


MARKED = {
    "title": MARKUP,
    "question": MARKUP,
    "turns": [turn._asdict() for turn in MARKED_TURNS],
    "search": None,
}
MARKED_SEARCH = {
    "count": 9,
    "sentences": [[0, MARKUP, "", ""], [5, MARKUP, MARKUP, MARKUP]],
    "memories": [[0], [5]],
    "scored": True,
}


def game_in(page):
    text = Path(page).read_text()
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.DOTALL)[1])


def test_each_step_shows_what_changed_and_what_was_weighed(cli):
    records = [json.loads(line) for line in cli(*PLAY, "--json").out.splitlines()]
    assert [r["values"][0][0] for r in records[:-1]] == [r["command"] for r in records[1:]]
    taken = next(r for r in records if r.get("command", "").startswith("take knife"))
    assert taken["added"] == [["knife", "player", "in"]] and taken["deleted"][0][0] == "knife"

    shown = cli(*PLAY, "--html=out/game.html").out
    assert "learns  knife in player" in shown and "drops   knife on" in shown and "weighs" in shown
    turns = game_in("out/game.html")["turns"]
    assert [(t["text"], t["score"]) for t in turns] == [(r["text"], r["score"]) for r in records]
    assert not re.search(r"https?:|src=|href=", Path("out/game.html").read_text())


def test_a_page_needs_an_agent_and_overwrites_no_other_kind_of_file(refused):
    assert "--ckpt_path" in refused("play", "level-1", "--html=game.html")
    Path("game.json").write_text("{}")
    assert "game.json" in refused(*PLAY, "--html=game.json")
    assert Path("game.json").read_text() == "{}"


def test_game_text_reaches_the_page_only_as_data():
    write_page(Path("page.html"), MARKED)
    assert "<img" not in Path("page.html").read_text()
    assert game_in("page.html")["turns"][1]["text"] == game_in("page.html")["title"] == MARKUP


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
@pytest.mark.parametrize(
    ("search", "picture"),
    [(None, "<svg.*</svg>"), (MARKED_SEARCH, "4 sentences never read.*<mark>.*</mark>")],
    ids=["graph", "document"],
)
def test_a_browser_shows_game_text_as_text(tmp_path, search, picture):
    write_page(tmp_path / "page.html", MARKED | {"search": search})
    quiet = ["background-networking", "component-update", "sync", "gpu", "quic"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={tmp_path / 'profile'}"]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "page.html").as_uri() + "#1"]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "Step 1 of 1" in page and "<img" not in page
    for part in (
        picture,
        '<div id="text">.*?</div>',
        '<div id="question">.*?</div>',
        'id="answers".*?</ul>',
    ):
        assert "&lt;img" in re.search(part, page, re.DOTALL)[0]
