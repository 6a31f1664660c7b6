"""`lit-rl fit`, `validate`, `test` and `predict`."""

import shlex

from lit_rl.acting.transcripts import transcript
from lit_rl.cli.display import printable, score_table
from lit_rl.cli.experiment import Experiment


def run(command: str, arguments: list[str]) -> None:
    experiment = Experiment(arguments, command)
    if command == "fit":
        experiment.fit()
        best = experiment.run_dir / "checkpoints" / "best.ckpt"
        if best.exists():
            print(printable(f"Next: lit-rl test --ckpt_path {shlex.quote(str(best))}"))
    elif command == "predict":
        count = len(experiment.predict())
        print(f"Wrote {count} records to {experiment.run_dir / 'predictions.jsonl'}")
    else:
        results = experiment.test() if command == "test" else experiment.validate()
        if command == "test":
            episode = experiment.agent.evaluated[-1]
            print(printable(f"The last task, {episode.task.name or episode.task.id}, as played:\n"))
            print(printable(transcript(episode)), end="\n\n")
        print(score_table(results["metrics"]), end="\n\n")
        headline, conditions = next(iter(results["metrics"])), results["conditions"]
        tasks = f"{len(results['tasks'])} tasks"
        if command == "test":
            tasks += f" ({conditions['seen_tasks'] or 'none'} seen in training)"
        print(f"{headline} {results['metrics'][headline]:.3f} on {tasks}")
        print(
            f"Help given: {', '.join(conditions['help']) or 'none'}. Saved in {experiment.run_dir}"
        )
