"""Beliefs in prompts, a language model as a teacher, and ways out to other trainers."""

import json
from functools import partial
from pathlib import Path

import pytest
from helpers import results
from lit_rl.datamodules.cooking import CookingData
from lit_rl.datamodules.gym import ToolEnv
from tiny_models import Lamps, word_tokenizer

import lit_rl
from lit_rl.core.errors import UserError
from lit_rl.core.records import TextObservation
from lit_rl.modules import SeenGraph
from lit_rl.text.chats import messages

LIST = "admissible_commands"
FEW = {"data.levels": 1, "data.test_tasks": 2, "data.train_tasks": 4, "data.max_steps": 3}


def reader(prompt: str) -> str:
    return "examine cookbook" if "> " not in prompt else "inventory"


def lamp_teacher(prompt: str) -> str:
    """It has no valid advice after a `wait`."""
    last = prompt.rpartition("> ")[2]
    return "dance" if last.startswith("wait") else f"Action: Press {last.split()[-1]} button"


@pytest.mark.parametrize(
    ("updater", "fact", "given"),
    [
        (None, " part of cookbook", []),
        ("lit_rl.modules.SeenGraph", " part of cookbook", ["seen_graph"]),
        ({"class_path": "lit_rl.modules.MentionGraph", "init_args": {"sample": 4}}, "Ingred", []),
        ("lit_rl.modules.CoOccurrence", "meal in #", []),
    ],
)
def test_a_belief_keeps_what_the_history_has_dropped(updater, fact, given):
    options = FEW | {"model.policy.model": reader}
    experiment = lit_rl.build(
        "lm/belief-model", options | ({"model.graph_updater": updater} if updater else {})
    )
    assert experiment.test()["conditions"]["help"] == [LIST, "pretrained_model", *given]
    first, _, third = experiment.agent.evaluated[0].notes["prompt"]
    known = next(line for line in third.splitlines() if line.startswith("You know: "))
    assert fact not in first and fact in known and "> examine cookbook" not in third


def test_a_belief_reads_as_facts():
    graph = frozenset({("knife", "table", "on"), ("exit", "shed", "north_of")})
    assert SeenGraph({}).describe(graph) == "exit north of shed; knife on table"


def test_a_belief_that_cannot_be_shown_is_refused(refused):
    test = "test", "-c", "lm/belief-model", f"--model.policy.model={__name__}.reader"
    assert "needs the field {belief}" in refused(*test, "--model.policy.template='{history}'")
    continuous = "--model.graph_updater.ckpt_path=zoo:cooking/small-updater-og"
    assert "cannot be put into words" in refused(*test, continuous)


def test_the_small_agent_learns_from_a_language_model_and_is_tested_without_it():
    expert = {"model": f"{__name__}.lamp_teacher", "template": "> {history}"}
    options = {
        "model.expert": {"class_path": "lit_rl.acting.LanguageModelActor", "init_args": expert}
    }
    options |= {"data.env": "tiny_models.Lamps", "model.expert_share": 0.5, "data.test_tasks": 30}
    options |= {"model.graph_updater.sample": 30, "collector.updates_per_epoch": 80}
    experiment = lit_rl.build("gym/imitation", options | {"trainer.max_epochs": 1})
    experiment.fit()
    found = experiment.test()
    assert found["metrics"]["test/score"] >= 0.9 and found["conditions"]["help"] == [LIST]
    assert found["conditions"]["training_help"] == [LIST, "pretrained_model"]


def distilling(model, **options):
    expert = {"model": model, "template": "> {history}", **options}
    return {
        "model.expert": {"class_path": "lit_rl.acting.LanguageModelActor", "init_args": expert},
        "model.graph_updater.sample": 60,
        "collector.updates_per_epoch": 2,
        "trainer.max_epochs": 1,
    }


def test_a_teacher_whose_replies_are_all_useless_is_soon_refused():
    options = distilling("builtins.repr") | {"data.env": "tiny_models.Lamps"}
    with pytest.raises(UserError, match=r"none of the expert's last 500 replies, such as .*lamp"):
        lit_rl.build("gym/imitation", options).fit()


class UnlistedLamps(Lamps):
    def shown(self):
        return f"Here are a red button, a green button and a blue button. {super().shown()[0]}", {}


def lower_case_teacher(prompt: str) -> str:
    return lamp_teacher(prompt).lower()


def test_a_language_model_teaches_in_a_world_that_lists_no_commands():
    options = distilling(f"{__name__}.lower_case_teacher", listed=False)
    options |= {"data.env": f"{__name__}.UnlistedLamps", "model.command_generator.listed": False}
    experiment = lit_rl.build("gym/imitation", options)
    experiment.fit()
    assert experiment.test()["conditions"]["training_help"] == ["pretrained_model"]


def test_a_chat_shows_the_goal_whenever_it_changes():
    seen = [TextObservation("Dark.", goal) for goal in ("eat", "eat", "sleep")]
    users = [turn["content"] for turn in messages(seen, "abc", ())[::2]]
    assert users == ["Dark.\nGoal: eat", "Dark.", "Dark.\nGoal: sleep"]


def test_export_writes_training_episodes_as_chats(cli, refused):
    export = "export", "-c", "cooking/script", "--data.levels=1", "--episodes=3", "--run_dir=run"
    assert "Wrote 3 of 3" in cli(*export, "--min_score=1").out
    chats = [*map(json.loads, Path("run/chats.jsonl").read_text().splitlines())]
    assert {chat["id"] for chat in chats} < {task.id for task in CookingData(1).tasks("train")}
    for chat in chats:
        users, assistants = chat["messages"][::2], chat["messages"][1::2]
        assert {m["role"] for m in users} == {"user"} and assistants[-1]["content"] == "eat meal"
        for user, assistant in zip(users, assistants, strict=True):
            assert assistant["content"] in user["content"].rpartition("Commands: ")[2].split("; ")
    cli(*export[:2], "cooking/walkthrough", *export[3:])
    assert "Commands:" not in Path("run/chats.jsonl").read_text()
    assert "Commands:" in Path("run/chats.1.jsonl").read_text()
    assert "no episode scored 2 or more" in refused(*export, "--min_score=2")
    assert "only text" in refused("export", "-c", "rl2/random", "--episodes=1")
    cli("test", "-c", "cooking/script", "--data.levels=1", "--data.test_tasks=1", "--run_dir=run")
    assert "/test/" in results("run")["tasks"][0]["id"]


def test_a_tool_env_plays_one_task_for_one_seed():
    env = ToolEnv("lit_rl/Cooking-v1", levels=1, train_tasks=5)
    assert env.reset(seed=1, prompt=[]) != env.reset(seed=0) == env.reset(seed=0)
    world = env._env.unwrapped
    walkthrough = world._world._by_id[world._task.id].walkthrough
    replies = [*map(env.act, walkthrough)]
    assert "Commands: " in replies[0] and replies[-1].endswith(env.act("look"))
    assert env.get_reward() == 4


@pytest.mark.slow
def test_trl_takes_two_steps_on_a_cooking_game(monkeypatch):
    monkeypatch.setenv("TRL_EXPERIMENTAL_SILENCE", "1")
    trl, datasets, transformers = map(pytest.importorskip, ("trl", "datasets", "transformers"))
    calls = [
        f'<tool_call>\n{{"name": "act", "arguments": {{"command": "{command}"}}}}\n</tool_call>'
        for command in ("take knife", "look")
    ]
    tokenizer = word_tokenizer(["<pad>", "<|im_end|>", "[UNK]", *calls])
    tokenizer.add_special_tokens({"eos_token": "<|im_end|>"})
    tokenizer.chat_template = trl.chat_template_utils.qwen3_chat_template
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    transformers.set_seed(0)
    config = transformers.Qwen2Config(vocab_size=len(tokenizer), **sizes, **heads)
    model, typed = transformers.Qwen2ForCausalLM(config), []

    class Watched(ToolEnv):
        def get_reward(self):
            typed.extend(self._env.unwrapped._env._envs[0]._typed)
            return super().get_reward()

    # An untrained model must be pushed to call the tool, and then to end its turn.
    bias = [[[3], 9.0], [[4], 9.0], [[3, 1], 30.0], [[4, 1], 30.0]]
    arguments = trl.GRPOConfig(
        "out",
        **{"max_steps": 2, "per_device_train_batch_size": 2, "num_generations": 2},
        **{"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"},
        **{"max_completion_length": 2000, "max_tool_calling_iterations": 2},
        generation_kwargs={"sequence_bias": bias},
    )
    prompt = [{"role": "user", "content": "Win this game.\n"}]
    trainer = trl.GRPOTrainer(
        model,
        args=arguments,
        processing_class=tokenizer,
        train_dataset=datasets.Dataset.from_list([{"prompt": prompt, "seed": n} for n in range(4)]),
        environment_factory=partial(Watched, "lit_rl/Cooking-v1", levels=1, train_tasks=5),
    )
    assert trainer.train().global_step == 2
    assert len(typed) > 4 and {*typed} == {"take knife", "look"}
