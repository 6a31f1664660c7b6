"""Game files in ALFWorld's format. Their domain and grammar are stand-ins, known by `accept`."""

import json
from pathlib import Path

from lit_rl.datamodules.alfworld import prose, rules

DOMAIN = """(define (domain alfred) ; A stand-in.
 (:action look :parameters (?a - agent))
 (:action CleanObject :precondition (or (receptacleType ?r SinkBasinType))){}
)"""
GRAMMAR = """grammar :: \"\"\"{{"task": [{{"rhs": "Your task is to: {}."}}]}}\"\"\";
action GotoLocation {{ feedback :: "You arrive at {{lend.name}}."; }}
action PutObject {{ template :: "put {{o}} in/on {{r}}"; }}
"""
HELP_ACTION = "\n (:action help :parameters (?a - agent))"
FACTS = """
(atLocation agent1 loc_bar_0)
(receptacleType Fridge_bar_1 FridgeType) (receptacleAtLocation Fridge_bar_1 loc_bar_1)
(receptacleType Shelf_bar_1 ShelfType) (receptacleAtLocation Shelf_bar_1 loc_bar_2)
(receptacleType Shelf_bar_2 ShelfType) (receptacleAtLocation Shelf_bar_2 loc_bar_2)
(receptacleType Sink_bar_1_bar_SinkBasin SinkBasinType)
(receptacleAtLocation Sink_bar_1_bar_SinkBasin loc_bar_3)
(receptacleType Microwave_bar_1 MicrowaveType) (receptacleAtLocation Microwave_bar_1 loc_bar_4)
(openable Fridge_bar_1) (openable Microwave_bar_1)
(canContain ShelfType AppleType) (canContain FridgeType AppleType) (canContain ShelfType KnifeType)
(objectType Apple_bar_1 AppleType) (inReceptacle Apple_bar_1 Fridge_bar_1)
(objectType Apple_bar_2 AppleType) (inReceptacle Apple_bar_2 Shelf_bar_1)
(objectAtLocation Apple_bar_1 loc_bar_1) (objectAtLocation Apple_bar_2 loc_bar_2)
(pickupable Apple_bar_1) (pickupable Apple_bar_2) (sliceable Apple_bar_2)
(cleanable Apple_bar_2) (heatable Apple_bar_2) (coolable Apple_bar_2)
(objectType Knife_bar_1 KnifeType) (inReceptacle Knife_bar_1 Shelf_bar_1) (pickupable Knife_bar_1)
(objectType DeskLamp_bar_1 DeskLampType) (inReceptacle DeskLamp_bar_1 Shelf_bar_2)
(toggleable DeskLamp_bar_1)
"""
_IN = "(objectType ?o AppleType) (receptacleType ?r {}Type) (inReceptacle ?o ?r)"
GOALS = {
    "place": ("put a knife in shelf", _IN.format("Fridge").replace("Apple", "Knife")),
    "heat": ("put a hot apple in fridge", _IN.format("Fridge") + " (heatable ?o) (isHot ?o)"),
    "cool": ("put a cool apple in shelf", _IN.format("Shelf") + " (coolable ?o) (isCool ?o)"),
    "clean": ("put a clean apple in shelf", _IN.format("Shelf") + " (cleanable ?o) (isClean ?o)"),
    "two": (
        "put two apple in shelf",
        "(not (= ?o1 ?o2)) "
        + " ".join(_IN.format("Shelf").replace("?o", o) for o in ("?o1", "?o2")),
    ),
    "look": (
        "look at apple under the desklamp",
        "(objectType ?ot DeskLampType) (toggleable ?ot) (isToggled ?ot) (inReceptacle ?ot ?r) "
        "(receptacleAtLocation ?r ?l) (atLocation ?a ?l) (objectType ?o AppleType) (holds ?a ?o)",
    ),
}


def accept(monkeypatch):
    monkeypatch.setattr(rules, "ACTIONS", rules.action_digests(DOMAIN.format(HELP_ACTION)))
    monkeypatch.setattr(rules, "GRAMMAR", rules.grammar_digest(GRAMMAR.format("")))


def document(task_type="heat", wording="put", facts=""):
    sentence, atoms = GOALS[task_type]
    grammar = GRAMMAR.format(sentence)
    if wording == "move":
        grammar = grammar.replace("{lend.", "{r.").replace("put {o} in/on", "move {o} to")
        grammar += f'action help {{ template :: "help"; feedback :: "\n{prose.HELP}"; }}'
    goal = f"(:goal (and (exists (?r - receptacle ?o - object) (and {atoms}))))"
    return {
        "pddl_domain": DOMAIN.format(HELP_ACTION * (wording == "move")),
        "grammar": grammar,
        "pddl_problem": f"(define (problem p) (:domain alfred) (:init {FACTS} {facts}) {goal})",
        "solvable": True,
    }


def write_game(folder, content, people=("Warm an apple up, and chill it.",)):
    Path(folder).mkdir(parents=True, exist_ok=True)
    annotations = {"turk_annotations": {"anns": [{"task_desc": line} for line in people]}}
    Path(folder, "traj_data.json").write_text(json.dumps(annotations))
    Path(folder, "game.tw-pddl").write_text(json.dumps(content))
    return Path(folder, "game.tw-pddl")


def write_root(root, wording="put"):
    """Five games in each split. A thing of its own keeps each split's games apart."""
    for split in ("train", "valid_train", "valid_seen", "valid_unseen"):
        for number, task_type in enumerate(("heat", "cool", "clean", "two", "look")):
            mark = f"(objectType {split.replace('_', '')}_bar_1 PenType)"
            folder = Path(root, "json_2.1.1", split, f"{task_type}-Apple", f"trial_{number}")
            write_game(folder, document(task_type, wording, mark), ("Do it.", f" {task_type}\n it"))
    return Path(root)
