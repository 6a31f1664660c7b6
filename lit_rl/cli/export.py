"""`lit-rl export`: an agent's episodes on training tasks, as chats for other trainers."""

from lit_rl.core.display import printable
from lit_rl.experiment.arguments import Parser
from lit_rl.experiment.runner import Experiment


def run(command: str, arguments: list[str]) -> None:
    about = "Play training tasks, and write chats.jsonl. It also takes the options of predict."
    parser = Parser("lit-rl export", about)
    parser.add_argument("--episodes", type=int, default=100, help="how many to play (default: 100)")
    parser.add_argument("--min_score", type=float, help="leave out episodes that score less")
    options, rest = parser.parse_known_args(arguments)
    experiment = Experiment(rest, "predict")
    count = len(experiment.export(options.episodes, options.min_score))
    if experiment.is_first:
        path = experiment.run_dir / "chats.jsonl"
        print(printable(f"Wrote {count} of {options.episodes} episodes to {path}"))
