"""The tables and the plot of RL² and batch policy optimisation, from `results/`."""

from dataclasses import replace
from statistics import mean, median

from matplotlib.figure import Figure

from benchmarks.store import load
from benchmarks.tables import (
    NOT_RUN,
    cost_table,
    minutes_if_trained,
    report,
    scores_table,
)
from lit_rl.reporting.plots import draw_adaptation
from lit_rl.reporting.tables import markdown_table

_PLAYERS = {"gittins": "Gittins", "ucb1": "UCB1, tuned", "greedy": "Greedy", "thompson": "Thompson"}
_TEN = {
    "quick": "`rl2/quick`",
    "trpo": "`rl2/trpo`",
    "published-gru": "The paper's GRU and TRPO",
    "last-pull": "`rl2/no-memory`, shown the last pull",
    "no-memory": "`rl2/no-memory`",
    "bayes": "Bayes optimum",
    **_PLAYERS,
    "random": "Random",
}
_HUNDRED = {
    "bandits": "`rl2/bandits`",
    "bandits-gru": "`rl2/bandits-gru`",
    **{f"{name}-100": label for name, label in _PLAYERS.items()},
    "random-100": "Random",
}
_MDPS = {
    "mdps": "`rl2/mdps`",
    "mdps-gru": "`rl2/mdps-gru`",
    "myopic-ucb": "Myopic UCB, tuned",
    "greedy-mdps": "Greedy",
    "greedy-mdps-zero": "Greedy, expecting 0 of an untried action",
    "psrl": "PSRL",
    "random-mdps": "Random",
}
_MOVING = {
    "navigation": "`rl2/navigation`",
    "blind-navigation": "The same, without feedback",
    "random-navigation": "Navigation: random",
    "cheetah": "`rl2/cheetah`",
    "random-cheetah": "HalfCheetah: random",
}
_NOT_DRAWN = "cheetah", "ucb1", "greedy-mdps", "greedy-mdps-zero"
_CONTROL = {
    **{name: f"`control/{name}`" for name in ("reinforce", "ppo", "trpo", "cem")},
    "random": "CartPole: random",
    "pendulum": "`control/pendulum`",
    "random-pendulum": "Pendulum: random",
}


def speed_tables() -> dict[str, str]:
    if not (found := load("rl2/speed")):
        return {"rl2-speed": f"This benchmark was {NOT_RUN}."}
    (speed,) = found
    lines = []
    for row in speed["ppo"]:
        ours, theirs = rates = [*map(median, row["rates"])]
        pairs = zip(rates, map(mean, row["returns"]), strict=True)
        sides = (f"{rate:,.0f} ({earned:.0f})" for rate, earned in pairs)
        lines.append([f"{row['steps']:,}", str(row["parallel"]), *sides, f"{ours / theirs:.2f}"])
    other = f"Stable-Baselines3 {speed['stable_baselines3']}"
    header = ["Steps", "Environments", "lit-rl", other, "Ratio"]
    return {"rl2-speed": markdown_table(header, lines)}


def figure() -> Figure:
    made = Figure(figsize=(10, 3.4), layout="constrained")
    panels = {"10 arms": _HUNDRED, "Tabular MDPs": _MDPS, "Point navigation": _MOVING}
    for axes, (title, labels) in zip(made.subplots(1, 3), panels.items(), strict=True):
        shown = [name for name in labels if not any(word in name for word in _NOT_DRAWN)]
        for number, name in enumerate(shown):
            for group in report(f"rl2/{name}").test:
                label, style = (
                    labels[name].strip("`"),
                    "--" if minutes_if_trained(f"rl2/{name}") == "-" else "-",
                )
                draw_adaptation(axes, replace(group, label=label), f"C{number}", style)
        axes.set_title(title)
        axes.legend(fontsize=7, loc="lower right", bbox_to_anchor=(1, 0.07))
    made.axes[0].set_ylabel("mean return, on test tasks")
    return made


def tables() -> dict[str, str]:
    trained = "quick", "bandits", "bandits-gru", "mdps", "mdps-gru", "navigation", "cheetah"
    ends = "first_episode", "last_episode"
    return {
        "rl2-10": scores_table("rl2", _TEN, 3),
        "rl2-100": scores_table("rl2", _HUNDRED, 2),
        "rl2-mdps": scores_table("rl2", _MDPS, 1, *ends),
        "rl2-moving": scores_table("rl2", _MOVING, 1, *ends),
        "rl2-cost": cost_table([f"rl2/{name}" for name in trained]),
        "control": scores_table("control", _CONTROL, 1),
        **speed_tables(),
    }
