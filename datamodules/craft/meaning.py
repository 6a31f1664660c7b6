"""Whether a sketch can reach its goal, going by what its symbols usually stand for.

`get_X`, `use_X`, `make_X` and `do[X]` pick up the primitive X, or use the workshop X or the one
where X is made. Such an X must exist. With any other symbol, or with a single one that names the
goal, the check is only that some play can reach the goal.
"""

from collections import Counter, deque

from .cookbook import TOOLS, TREASURES, Cookbook
from .sketches import Sketch

SUPPLY = 4
"""Of each scattered primitive, in a layout."""
WALKS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}
"""In the maze, up is towards a lower y: the reverse of the action of that name."""
TURNS = {"left": "L", "right": "R", "up": "U", "down": "D"}

_MOST_INVENTORIES = 2000


def craft_fault(sketch: Sketch, book: Cookbook) -> str | None:
    """Why it cannot reach its goal, if it cannot."""
    if sketch.goal in book.environment:
        return f"{sketch.goal} cannot be carried"
    treasures = book.treasures_for(sketch.goal)
    for treasure in treasures:
        obstacle, tool = TREASURES[treasure], TOOLS[TREASURES[treasure]]
        if obstacle not in book.environment or tool not in book.kinds:
            return f"{treasure} needs {obstacle} and {tool} in {book.path}"
        if treasure in book.needed_for(tool):
            return f"{treasure} lies behind {obstacle}, but the {tool} needs {treasure}"
    for symbol in sketch.symbols:
        is_numbered = symbol.name.startswith("make") and symbol.name[4:].isdigit()
        if not symbol.target and (is_numbered or symbol.name.startswith(("get_", "use_", "make_"))):
            return f"{symbol} names nothing in {book.path}"
    held: Counter[str] = Counter()
    left = dict.fromkeys(book.scattered, SUPPLY) | dict.fromkeys(treasures, 1)
    if not all(symbol.target for symbol in sketch.symbols) or _is_whole_task(sketch):
        return None if _may_be_reached(sketch.goal, left, book) else "no play of a layout gives it"
    for symbol in sketch.symbols:
        if fault := _carry_out(symbol.target, held, left, book):
            return f"at {symbol}, {fault}"
    inventory = ", ".join(held.elements()) if held.total() < 20 else ", ".join(+held)
    return None if held[sketch.goal] else f"it ends with {inventory or 'nothing'}"


def maze_fault(sketch: Sketch) -> str | None:
    if not {*sketch.goal} <= WALKS.keys():
        return f"{sketch.goal} is no walk of the letters L, R, U and D"
    if all(sketch.goal.count(one) == sketch.goal.count(other) for one, other in ("LR", "UD")):
        return f"{sketch.goal} ends where it begins"
    if not all(symbol.name in TURNS for symbol in sketch.symbols):
        return None
    walk = "".join(TURNS[symbol.name] for symbol in sketch.symbols)
    return None if walk == sketch.goal else f"it walks {walk}"


def _is_whole_task(sketch: Sketch) -> bool:
    """One symbol that names the goal, as the joint and independent baselines have."""
    first, *others = sketch.symbols
    return not others and sketch.goal in (first.argument, first.name.partition("_")[2])


def _may_be_reached(goal: str, supply: dict[str, int], book: Cookbook) -> bool:
    """A search through the inventories. One that grows too large gives the benefit of the doubt."""
    needed = book.needed_for(goal)
    moves = [*(name for name in supply if name in needed), *book.workshops]
    waiting, seen = deque([(Counter[str](), supply)]), set[object]()
    while waiting and len(seen) < _MOST_INVENTORIES:
        before = waiting.popleft()
        for move in moves:
            held, left = before[0].copy(), before[1].copy()
            _carry_out(move, held, left, book)
            if held[goal]:
                return True
            if (state := (frozenset((+held).items()), *left.values())) not in seen:
                seen.add(state)
                waiting.append((held, left))
    return bool(waiting)


def _carry_out(name: str, held: Counter[str], left: dict[str, int], book: Cookbook) -> str | None:
    if name in book.workshops:
        for recipe in book.recipes:
            if recipe.workshop == name and Counter(recipe.ingredients) <= held:
                held.subtract(recipe.ingredients)
                held[recipe.product] += recipe.amount
        return None
    if not left.get(name):
        return f"no {name} is left"
    if name in TREASURES:
        if not held[tool := TOOLS[TREASURES[name]]]:
            return f"it has no {tool}"
        held[tool] -= tool == "bridge"
    left[name] -= 1
    held[name] += 1
    return None
