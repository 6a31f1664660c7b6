"""A belief and some candidate commands as tables of integers: what replay stores of a step.

The units of its graph are nodes, sentences and candidates, each with a bag of feature ids. An edge
joins a sentence or a candidate to a node. A unit is encoded again only when it has changed.
"""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lit_rl.core.errors import require
from lit_rl.systems.general import features
from lit_rl.systems.general.belief import GOAL_STEP, Belief, Mention, Node, Sentence
from lit_rl.systems.general.features import FIRST, hashed, log_bucket
from lit_rl.systems.general.lexicon import split_name, tokens_of

MOST_COMMANDS = 5000
ROLES = 4
"""The feature ids of an edge. Its row has its node's number before them."""
CELLS = 1 << 15
"""Numbers of nodes and of steps are stored modulo this."""
GOAL_ROW = -1
"""In the place of a sentence's step."""

_RANK, _STATUS, _LINK = FIRST["rank"], FIRST["status"], FIRST["link"]
IN_PLACE = hashed("in place")


class View(NamedTuple):
    """Each part is a table of int16, but for `numbers`."""

    head: bytes
    """The step, the number of the place's node or -1, and the bucket of the time."""
    nodes: bytes
    """A row for each: its number, its bag's length, a hash of its words, and if it was typed."""
    numbers: bytes
    """The float32 in each node's name, or NaN."""
    node_bags: bytes
    sentences: bytes
    """A row for each: its bag's length, its edges, its step and its place."""
    sentence_bags: bytes
    mentions: bytes
    candidates: bytes
    """A row for each: its bag's length and its edges."""
    candidate_bags: bytes
    offers: bytes


class _Unit(NamedTuple):
    """A sentence or a candidate."""

    row: bytes
    bag: bytes
    edges: bytes
    nodes: dict[Node, None]


def view_of(belief: Belief, commands: Sequence[str]) -> tuple[bytes, ...]:
    """A `View`. Its size has a bound, however long the episode is."""
    require(
        len(commands) <= MOST_COMMANDS,
        f"{len(commands):,} commands are offered, and the agent weighs at most {MOST_COMMANDS:,}",
    )
    belief.map.offer(commands)
    candidates, sentences = _candidates(belief, commands), _sentences(belief)
    nodes: dict[Node, None] = {}
    for unit in (*candidates, *sentences):
        nodes.update(unit.nodes)
    node_rows = [node.encoded or _encode_node(belief, node) for node in nodes]
    if here := belief.map.here:
        _add_place_features(belief, nodes, node_rows)
    place = belief.nodes[here].number % CELLS if here else -1
    parts = [_packed((belief.step % CELLS, place, FIRST["step"] + min(belief.step // 5, 11)))]
    kinds: list[Sequence[Any]] = [node_rows, sentences, candidates]
    for units in kinds:
        parts += [b"".join([unit[column] for unit in units]) for column in range(3)]
    return tuple(parts)


def _sentences(belief: Belief) -> list[_Unit]:
    """Of earlier sentences with no edges, only the latest of each form is kept."""
    units, bare = [], set()
    for sentence in (*belief.goal, *reversed(belief.sentences.values())):
        unit = sentence.encoded or _encode_sentence(belief, sentence)
        if len(unit.nodes) == (sentence.place is not None):
            if unit.bag in bare:
                continue
            bare.add(unit.bag)
        units.append(unit)
    return units


def _encode_sentence(belief: Belief, sentence: Sentence) -> _Unit:
    """Once it is no longer new, it has no edge to a node that could join nothing."""
    is_goal, is_new = sentence.step == GOAL_STEP, sentence.step == belief.step
    bag = features.of_words("text", sentence.parsed.words)
    roles = typed_roles = features.of_roles("text", sentence.parsed.form)
    if (command := sentence.command) is not None:
        bag += features.of_words("typed", command.words)
        typed_roles = features.of_roles("typed", command.form)
    edges, nodes = list[int](), dict[Node, None]()
    for mention in sentence.mentions:
        node = mention.node
        if node.is_linked or is_new:
            first, second = (typed_roles if mention.parsed is command else roles)[mention.index]
            rank = _offset(belief, mention) if is_goal else _RANK + mention.rank
            edges += node.number % CELLS, first, second, rank, _status(mention)
            nodes[node] = None
            for kind, is_rough in node.kinds:
                edges += kind.number % CELLS, first, second, rank, _LINK + 1 + is_rough
                nodes[kind] = None
    if is_goal:
        bag += (FIRST["goal_sentence"] + [*belief.goal[:3], sentence].index(sentence),)
    else:
        bag += (FIRST["times"] + min(sentence.times - 1, 3),)
    place = -1
    if sentence.place is not None:
        place, nodes[sentence.place] = sentence.place.number % CELLS, None
        edges += place, IN_PLACE, IN_PLACE, _LINK, _LINK
    row = len(bag), len(edges) // (1 + ROLES), GOAL_ROW if is_goal else sentence.step % CELLS, place
    sentence.encoded = unit = _Unit(_packed(row), _packed(bag), _packed(edges), nodes)
    return unit


def _offset(belief: Belief, mention: Mention) -> int:
    """From the goal's cursor."""
    if not mention.node.is_argument:
        return FIRST["offset"] + 7
    offset = mention.order - belief.cursor
    return FIRST["offset"] + min(max(offset + 2, 0), 6)


def _status(mention: Mention) -> int:
    """Whether it is used, and the arguments before and after it."""
    before, after = mention.before, mention.after
    around = 3 * (2 if before is None else before.is_used) + (2 if after is None else after.is_used)
    return _STATUS + 9 * mention.is_used + around


def _candidates(belief: Belief, commands: Sequence[str]) -> list[_Unit]:
    places, replies, text = belief.map, belief.replies, belief.text
    upcoming: dict[Node, int] = {}
    for offset, mention in enumerate(belief.goal_arguments[belief.cursor : belief.cursor + 3]):
        upcoming.setdefault(mention.node, FIRST["next"] + offset)
    beyond, frontier = defaultdict(list), dict[str, int]()
    for place, (move, distance) in places.routes().items():
        beyond[move].append((belief.named(place), FIRST["route"] + log_bucket(distance)))
        if not frontier and any(map(belief.lexicon.is_move, places.untried.get(place, ()))):
            frontier[move] = FIRST["frontier"] + log_bucket(distance)
    units = []
    for command in commands:
        unit, folded, verb, first = belief.commands.get(command) or _encode_candidate(
            belief, command
        )
        extra = [upcoming[node] for node in unit.nodes if node in upcoming]
        if folded in text:
            extra.append(FIRST["verbatim"])
        if first is not None and verb in first.words:
            extra.append(FIRST["verbatim"] + 3)
        if command in replies:
            count, step, reply = replies[command]
            extra += (
                FIRST["repeats"] + log_bucket(count, 5),
                FIRST["since"] + log_bucket(belief.step - step),
                FIRST["tried_here"] + min(places.tried[places.here][command], 3),
                hashed("reply", reply),
            )
        if places.here and belief.lexicon.is_move(command):
            extra.append(FIRST["leads"] + (command in places.leads[places.here]))
            extra += [frontier[command]] if command in frontier else []
        if extra:
            bag, edges, nodes = unit.bag + _packed(extra), unit.edges, unit.nodes
            for node, distance in beyond.get(command, ()):
                edges += _packed((node.number % CELLS, distance, IN_PLACE, _LINK, _LINK))
                nodes = nodes | {node: None}
            unit = _Unit(_packed((len(bag) // 2, len(edges) // (2 + 2 * ROLES))), bag, edges, nodes)
        units.append(unit)
    return units


def _encode_candidate(belief: Belief, command: str) -> tuple[_Unit, str, str, Node | None]:
    """What stays the same about it all episode, it in lower case, its verb and its object."""
    parsed, folded, goal = belief.lexicon.parse(command, True), command.lower(), belief.goal_text
    verb, edges, nodes = folded.partition(" ")[0], list[int](), dict[Node, None]()
    for span, role in zip(parsed.spans, features.of_roles("candidate", parsed.form), strict=True):
        (node := belief.node(span, command)).link()
        for other, link in ((node, _LINK), *((k, _LINK + 1 + rough) for k, rough in node.kinds)):
            edges += other.number % CELLS, *role, link, link
            nodes[other] = None
    bag = (
        *features.of_words("candidate", parsed.words),
        *[FIRST["verbatim"] + 1] * (folded in goal.lower()),
        *[FIRST["verbatim"] + 2] * (verb in tokens_of(goal)),
    )
    row = len(bag), len(edges) // (1 + ROLES)
    first = next((belief.node(span, command) for span in parsed.spans if span.is_argument), None)
    found = _Unit(_packed(row), _packed(bag), _packed(edges), nodes), folded, verb, first
    belief.commands[command] = found
    return found


def _encode_node(
    belief: Belief, node: Node, more: Iterable[int] = ()
) -> tuple[bytes, bytes, bytes]:
    """Its row, its number and its bag. They are kept, unless there are `more` features."""
    bag = [*features.of_name(node.name), FIRST["typed"] + min(node.typed, 4)]
    for kind, is_rough in ((node, False), *node.kinds):
        for mention in [m for m in kind.mentions if m.sentence.step == GOAL_STEP][:3]:
            bag += features.of_goal_mention(mention.parsed, mention.index, is_rough)
    bag += more
    words, number = split_name(node.name)
    namesakes = zlib.crc32(" ".join(words).encode(errors="replace")) % CELLS
    row = _packed((node.number % CELLS, len(bag), namesakes, node.typed > 0))
    value = array("f", [float("nan") if number is None else min(number, 1e30)]).tobytes()
    if not more:
        node.encoded = row, value, _packed(bag)
    return row, value, _packed(bag)


def _add_place_features(
    belief: Belief, nodes: Iterable[Node], rows: list[tuple[bytes, bytes, bytes]]
) -> None:
    places, pointers, parse = belief.map, belief.pointers(), belief.lexicon.parse
    for at, node in enumerate(nodes):
        name = node.name
        if name not in places.visits and name not in pointers:
            continue
        towards = (
            features.of_goal_mention(m.parsed, m.index, False) for m in pointers.get(name, ())
        )
        more = [hashed("towards", *mention) for mention in towards]
        if name in places.visits:
            more.append(FIRST["visits"] + log_bucket(places.visits[name], 5))
            more += [FIRST["here"]] * (name == places.here)
            forms = dict.fromkeys(parse(c, True).form for c in places.untried.get(name, ()))
            more += [hashed("untried", form) for form in forms]
        rows[at] = _encode_node(belief, node, more)


def _packed(values: Iterable[int]) -> bytes:
    return array("h", values).tobytes()
