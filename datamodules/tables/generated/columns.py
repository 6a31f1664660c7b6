"""The columns of an invented table, each with the ways to speak of it.

All wordings are grammars for `Chooser.say`. A predicate starts with BE, HAVE or a verb.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from ..lexicon import graded
from ..quantities import spell
from .words import Chooser, either, plural

_HIGH = {True: "high|high|large|big|great", False: "low|low|small"}


@dataclass(eq=False)
class Column:
    header: str
    values: list[Any]
    nouns: list[str]
    verbs: list[str] = field(default_factory=list)

    @property
    def noun(self) -> str:
        return either(*self.nouns)

    @property
    def plural(self) -> str:
        return either(*map(plural, self.nouns))

    @property
    def verb(self) -> str:
        return either(*self.verbs)

    def cell(self, value: Any) -> str:
        return value if isinstance(value, str) else spell(float(value))

    def named(self, rng: Chooser, value: Any) -> str:
        """As a question has it."""
        return self.cell(value)

    def questions(self, subject: str) -> str:
        """For its value."""
        noun = self.noun
        return either(
            f"what BE the {noun} [of|of|for] {subject}",
            f"what BE {subject}'s {noun}",
            f"[tell me|give me|show|find|what's|I need|look up] the {noun} [of|for] {subject}",
            f"[{noun} [of|for] {subject}|{subject} {noun}|for {subject}, what BE the {noun}]",
        )


@dataclass(eq=False)
class Label(Column):
    """Names, or the groups that rows are in."""

    role: Literal["name", "code", "kind", "place", "agent"] = "name"

    def predicate(self, value: str) -> str:
        noun, verb = self.noun, self.verb
        general = f"[HAVE [the|a|] {noun} [of|] {value}|HAVE {value} as [the|their] {noun}]"
        return either(
            general,
            *{
                "kind": [f"BE [a|] {value}"] * 2
                + [f"BE [in|of|from|on] [the {value} {noun}|{noun} {value}|{value}]"] * 2
                + [
                    f"[{verb}|HAVE] [a|] {value} [{noun}|]",
                    f"BE [made of|marked|listed as] {value}",
                ],
                "place": [f"BE [in|in|at|from|on] [{value}|{value}|the {value} {noun}]"] * 3
                + [f"[BE located|BE based|BE held|{verb}|come] [in|at|from] {value}"],
                "agent": [f"BE [{verb}|done|made|handled|] by {value}"] * 2
                + [f"[BE from|BE for|BE with|belong to|come from|go to] {value}"] * 2,
            }.get(self.role, [f"BE [in|at|on|for] {noun} {value}"] * 4),
        )

    def questions(self, subject: str) -> str:
        noun, verb = self.noun, self.verb
        return either(
            super().questions(subject),
            f"[what|which] {noun} [BE {subject} [in|from|]|DO {subject} [have|belong to|{verb}]]",
            {
                "kind": f"what [kind|type|sort] of {noun} [BE {subject}|DO {subject} {verb}]",
                "place": f"where [BE {subject} [located|based|from||]|DO {subject} {verb}]",
                "agent": f"who [{verb} {subject}|BE the {noun} [of|for] {subject}]",
            }.get(self.role, ""),
        )


@dataclass(eq=False)
class Ordered(Column):
    adjectives: dict[bool, list[str]] = field(default_factory=dict)
    """For its high values, and for its low ones."""

    def adjective(self, is_up: bool, degree: int) -> str:
        """Its comparative (0) or superlative (1)."""
        forms = [graded(word)[degree] for word in self.adjectives.get(is_up, ())]
        opposites = (graded(word)[degree].split() for word in self.adjectives.get(not is_up, ()))
        forms += [f"{('less', 'least')[degree]} {words[1]}" for words in opposites if words[1:]]
        return either(*forms)

    def extreme(self, is_up: bool, nth: str = "") -> str:
        """A predicate."""
        raise NotImplementedError

    def comparative(self, is_up: bool) -> str:
        """A predicate, which `than` may follow."""
        raise NotImplementedError


@dataclass(eq=False)
class Measure(Ordered):
    counted: str = ""
    """What it is a number of, in the plural."""
    unit: str = ""
    """`{}` is the number."""
    best: int = 0

    def named(self, rng: Chooser, value: Any) -> str:
        text = self.cell(value)
        if value >= 1000 and value % 1000 == 0:
            text = rng.choice([text, f"{value:,.0f}", f"{value // 1000:.0f}k"])
        return rng.say(self.unit).format(text) if self.unit and rng.chance(0.7) else text

    def extreme(self, is_up: bool, nth: str = "") -> str:
        high = either(*(graded(word)[1] for word in _HIGH[is_up].split("|")))
        high = either(high, high, high, "[top|maximum|max]" if is_up else "[minimum|min]")
        if self.best:
            high = either(high, high, high, "best" if is_up == (self.best > 0) else "worst")
        most, adjective = "most" if is_up else "[fewest|least]", self.adjective(is_up, 1)
        return either(
            f"HAVE the {nth} {high} {self.noun}",
            *[self.counted and f"[HAVE|{self.verb}] the {nth} {most} {self.counted}"] * 3,
            *[adjective and f"BE [the|the|] {nth} {adjective}"] * 2,
            f"[came|ranks|BE] {nth} [in|for|by] {self.noun}" * (is_up and bool(nth)),
            adjective and f"HAVE the {nth} {adjective} {self.noun}",
            self._implied(f"{self.verb} [the|] {nth} {'most' if is_up else 'least'}"),
            self._implied(adjective and f"{self.verb} [the|] {nth} {adjective}"),
        )

    def comparative(self, is_up: bool) -> str:
        high = either(*(graded(word)[0] for word in _HIGH[is_up].split("|")))
        more, adjective = "more" if is_up else "[fewer|less]", self.adjective(is_up, 0)
        return either(
            f"HAVE [a|the] {high} {self.noun}",
            *[self.counted and f"[HAVE|{self.verb}] {more} {self.counted}"] * 3,
            *[adjective and f"BE {adjective}"] * 2,
            self._implied(f"{self.verb} {'more' if is_up else 'less'}"),
        )

    def bounded(self, bound: str) -> str:
        """A predicate, of words such as `at least 5`."""
        adjective = either(*self.adjectives.get(True, ()))
        has_unit = bool(self.unit) and not bound[-1].isdigit()
        return either(
            f"HAVE [a|a|] {self.noun} [of|] {bound}",
            *[self.counted and f"[HAVE|HAVE|{self.verb}] {bound} {self.counted}"] * 4,
            *[self._implied(f"{self.verb} {bound}")] * 2,
            f"[BE|HAVE] {bound} [{adjective}|in {self.noun}|]" * has_unit,
            f"HAVE {bound} [of|in|] {self.noun}" * (not self.counted),
        )

    def amounts(self, subject: str) -> str:
        """Questions for how much of it there is."""
        counted, verb = self.counted, self.verb
        return either(
            counted and f"how many {counted} DO {subject} [have|{verb}]",
            counted and f"how many {counted} [BE|BE there] [in|at|for|on|from|by] {subject}",
            self._implied(f"how much DO {subject} {verb}"),
            f"how much {self.noun} DO {subject} [have|get|{verb or 'use'}]" * (not counted),
        )

    def questions(self, subject: str) -> str:
        adjective = either(*self.adjectives.get(True, ()))
        return either(
            super().questions(subject),
            *[self.amounts(subject)] * (1 + bool(self.counted)),
            adjective and f"how {adjective} [BE {subject}|BE {subject}|DO {subject} {self.verb}]",
        )

    def _implied(self, wording: str) -> str:
        """One in which only the verb says which column is meant."""
        return wording if self.verbs and not self.counted else ""


@dataclass(eq=False)
class Time(Ordered):
    """Years or dates. Its verb, if any, is what happened then."""

    def cell(self, value: Any) -> str:
        return str(value)

    def named(self, rng: Chooser, value: Any) -> str:
        if not isinstance(value, date):
            return str(value)
        day, month = value.day, f"[{value:%B}|{value:%B}|{value:%b}]"
        year = f"[{value.year}|]" if len({d.year for d in self.values}) == 1 else value.year
        return rng.say(f"{value}|{day} {month} {year}|{month} {day} {year}")

    def happened(self, when: str) -> str:
        verb = self.verb
        return either(
            *[verb and f"[BE|BE|] {verb} {when}"] * 4,
            f"[BE|BE|happened|took place|BE made|BE done|BE recorded|date from] {when}",
        )

    def extreme(self, is_up: bool, nth: str = "") -> str:
        when = "[last|most recently|latest]" if is_up else "[first|earliest]"
        when = when if not nth else f"{nth} {'most recently' if is_up else 'earliest'}"
        return either(
            self.happened(when),
            f"BE the {nth} {self.adjective(is_up, 1)}",
            f"HAVE the {nth} {'[latest|most recent]' if is_up else 'earliest'} {self.noun}",
        )

    def comparative(self, is_up: bool) -> str:
        when = "[later|more recently]" if is_up else "earlier"
        return either(self.happened(when), f"BE {self.adjective(is_up, 0)}")

    def questions(self, subject: str) -> str:
        when = "[on|] [what|which] [date|day]" if isinstance(self.values[0], date) else ""
        when = f"[when|{when or '[in|] [what|which] year'}]"
        asked = f"{when} [BE|BE|DO] {subject} {self.verb or '[happen|take place||]'}"
        return either(super().questions(subject), asked, asked, asked)


@dataclass(eq=False)
class Flag(Column):
    """Yes or no. Its verb is the whole predicate, and its noun an adjective, if it has one."""

    spellings: tuple[str, str] = ("no", "yes")

    def cell(self, value: Any) -> str:
        return self.spellings[value]
