import gc
from pathlib import Path

import corridor
import pytest
from helpers import TINY, checkpoint, metric_rows, results, same
from torch.utils.data import DataLoader

import lit_rl
from lit_rl.core.errors import UserError
from lit_rl.core.records import Progress
from lit_rl.core.schedule import Schedule
from lit_rl.experiment.error_handling import rare_collections
from lit_rl.loop.dataset import ReplayDataset


@pytest.mark.parametrize(("lr", "score"), [(0.05, 1.0), (0.0, 0.0)], ids=["learns", "control"])
def test_a_users_own_world_and_agent_train_by_class_path(cli, lr, score):
    cli("fit", *corridor.ARGUMENTS, f"--model.lr={lr}", "--trainer.max_epochs=10", "--run_dir=r")
    cli("test", "--ckpt_path=r/checkpoints/best.ckpt", "--run_dir=r")
    assert results("r")["metrics"]["test/score"] == score


def test_the_cost_includes_the_last_update_of_a_budget(monkeypatch):
    budget = {"trainer.max_epochs": -1, "collector.budget": 40, "collector.episodes": 1}
    experiment = lit_rl.build("control/ppo", budget | {"data.valid_tasks": 1, "run_dir": "r"})
    agent = experiment.agent
    monkeypatch.setattr("lit_rl.loop.collector.cpu_seconds", lambda: agent.progress.updates)
    experiment.fit()
    progress = checkpoint("r")["lit_rl"]["progress"]
    assert progress["cpu_seconds"] == progress["updates"] > 0


def test_a_budget_of_steps_ends_training_once_they_are_learned_from(cli):
    budget = "--trainer.max_epochs=-1", "--collector.budget=300"
    cli("fit", *corridor.ARGUMENTS, *budget, "--run_dir=r")
    progress = checkpoint("r")["lit_rl"]["progress"]
    assert 300 <= progress["env_steps"] < 300 + 4 * 8
    assert progress["updates"] == (progress["env_steps"] - 200) // 5 + 1


def test_environment_steps_keep_their_ratio_to_updates(cli):
    cli("fit", *corridor.ARGUMENTS, "--trainer.max_epochs=5", "--run_dir=r")
    rows = metric_rows("r")
    for row in rows:
        ahead = int(row["env_steps"]) - (200 + 5 * int(row["updates"]))
        assert 0 <= ahead < 4 * 8  # Less than one round of episodes.
    assert int(rows[-1]["updates"]) == 50


def test_best_holds_only_weights_of_the_best_validation_and_the_whole_cost(cli):
    cli("fit", "-c", "cooking/quick", *TINY, "--trainer.max_epochs=5", "--run_dir=r")
    best = checkpoint("r", "best")
    assert not {"optimizer_states", "callbacks"} & set(best)
    rows = [row for row in metric_rows("r") if row["val/score"]]
    top = max(reversed(rows), key=lambda row: (float(row["val/score"]), -float(row["val/steps"])))
    assert best["lit_rl"]["progress"]["updates"] == int(top["updates"])
    assert best["lit_rl"]["run_progress"]["updates"] == 40


def test_init_from_takes_weights_and_vocabulary_but_starts_a_new_run(cli):
    cli("fit", "-c", "cooking/quick", *TINY, "--run_dir=a")
    frozen = ["--model.learning_rate.start=0", "--model.learning_rate.end=0", "--data.levels=1"]
    cli("fit", "--init_from=a/checkpoints/best.ckpt", *frozen, "--run_dir=b")
    first, second = checkpoint("a", "best"), checkpoint("b")
    online = [key for key in first["state_dict"] if key.startswith("command_generator")]
    assert all(same(first["state_dict"][key], second["state_dict"][key]) for key in online)
    assert second["lit_rl"]["spec"] == first["lit_rl"]["spec"]
    assert second["lit_rl"]["progress"]["updates"] == 8
    assert set(second["lit_rl"]["seen_tasks"]) == set(first["lit_rl"]["seen_tasks"])
    Path("a/checkpoints/best.ckpt").unlink()  # A resume does not need it again.
    cli("fit", "--ckpt_path=b/checkpoints/last.ckpt", "--trainer.max_epochs=2")


def test_schedules_follow_the_saved_counter_and_not_max_epochs(cli):
    cli("fit", "-c", "cooking/quick", *TINY, "--model.epsilon.updates=100", "--run_dir=r")
    cli("fit", "--ckpt_path=r/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    row = [row for row in metric_rows("r") if row["train/epsilon"]][-1]
    schedule = Schedule(**checkpoint("r")["lit_rl"]["config"]["model"]["init_args"]["epsilon"])
    assert float(row["train/epsilon"]) == pytest.approx(schedule.at(Progress(updates=13.5)))


@pytest.mark.parametrize("precision", ["bf16-mixed", "bf16-true", "64"])
def test_other_precisions_train(cli, precision):
    options = [f"--trainer.precision={precision}", "--model.command_generator.layers=1"]
    cli("fit", "-c", "cooking/quick", *TINY, *options, "--model.learning_rate=0.01", "--run_dir=r")
    row = metric_rows("r")[0]
    assert 0 < float(row["train/loss"]) < 10 and float(row["train/learning_rate"]) == 0.01


def test_callbacks_can_watch_training_metrics(cli):
    watch = ["+=EarlyStopping", ".monitor=steps/size", ".patience=1"]  # It never falls.
    callback = [f"--trainer.callbacks{option}" for option in watch]
    cli("fit", *corridor.ARGUMENTS, *callback, "--run_dir=r")
    assert checkpoint("r")["lit_rl"]["progress"]["updates"] == 20


@pytest.mark.parametrize("option", ["fast_dev_run=true", "max_epochs=0"])
def test_a_run_that_keeps_nothing_says_nothing_of_checkpoints_and_frees_its_folder(cli, option):
    assert not cli("fit", *corridor.ARGUMENTS, f"--trainer.{option}", "--run_dir=r").out.strip()
    assert (
        "best.ckpt" in cli("fit", *corridor.ARGUMENTS, "--trainer.max_epochs=1", "--run_dir=r").out
    )


def test_ctrl_c_outside_training_exits_with_130(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(corridor.Corridor, "step", interrupt)
    cli("fit", *corridor.ARGUMENTS, status=130)


def test_a_part_of_the_validation_covers_every_level(cli):
    part = ["--data.valid_tasks=50", "--data.max_steps=1", "--trainer.limit_val_batches=1"]
    cli("fit", "-c", "cooking/quick", *TINY, *part, "--run_dir=r")
    assert all(metric_rows("r")[-1][f"val/score/level-{level}"] for level in range(1, 5))


def test_a_schedule_waits_moves_and_stays():
    schedule = Schedule(1.0, 0.5, updates=10, delay=5)
    values = [schedule.at(Progress(updates=update)) for update in (0, 5, 10, 15, 99)]
    assert values == [1, 1, 0.75, 0.5, 0.5]
    assert Schedule(1.0, 0.0, episodes=10, delay=2).at(Progress(episodes=7, updates=99)) == 0.5


@pytest.mark.filterwarnings("ignore")
def test_loader_workers_are_refused():
    with pytest.raises(UserError, match="workers"):
        list(DataLoader(ReplayDataset({}, 1, None), batch_size=None, num_workers=1))


@pytest.mark.parametrize("was_frozen", [False, True])
def test_a_run_leaves_the_garbage_collector_as_it_found_it(was_frozen):
    gc.freeze() if was_frozen else gc.unfreeze()
    usual = gc.get_threshold()
    with rare_collections():
        assert gc.get_freeze_count() and gc.get_threshold() != usual
    is_frozen = gc.get_freeze_count() > 0
    gc.unfreeze()
    assert (is_frozen, gc.get_threshold()) == (was_frozen, usual)
