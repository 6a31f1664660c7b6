"""A language model as the command generator of `TextImitation` and `TextPPO`."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import ROOT, checkpoint, metric_rows, results, same, training_state
from lit_rl.datamodules.gym import GymData
from lit_rl.datamodules.imrc import ImrcData
from tiny_models import saved_model

import lit_rl
from lit_rl.agents import TextDQN, TextImitation, TextPPO
from lit_rl.core.errors import UserError
from lit_rl.core.records import UNLISTED
from lit_rl.modules import HubGenerator, HubModel, NoGraph
from lit_rl.nn.packing import unpack
from lit_rl.systems.language_models.pretrained import Pretrained
from lit_rl.systems.language_models.replies import Replies

DATA = GymData("tiny_models.Lamps", valid_tasks=2, test_tasks=2, spec_episodes=4)
GENERATOR = "--model.command_generator"


def agent_of(name, kind=TextPPO, learner=None, **options):
    """Its weights have moved off the base, as if it had learned."""
    torch.manual_seed(0)
    options = {"reply": 5, "template": "{history}", "lora": 4} | options
    generator = partial(HubGenerator, name=name, **options)
    agent = kind(DATA.spec, graph_updater=NoGraph, command_generator=generator, **learner or {})
    for weights in agent.parameters():
        weights.data += 0.05 * torch.randn_like(weights)
    return agent


def played(agent, stream="fresh", count=6):
    tasks = DATA.task_source().sample(count, rng := np.random.default_rng(0))
    episodes = agent.collect(DATA.make_env(training=True), tasks, 1)
    agent.streams[stream].add(episodes)
    return agent.streams[stream].batch(rng)


def fit(name, *options):
    data = "--data.env=tiny_models.Lamps", "--data.valid_tasks=4", "--data.test_tasks=40"
    short = f"{GENERATOR}.template={{history}}", f"{GENERATOR}.reply=5", f"{GENERATOR}.history=1"
    return "fit", "-c", "lm/reward", f"{GENERATOR}.name={name}", *data, *short, *options


@pytest.mark.parametrize("listed", [True, False])
def test_training_sees_the_probabilities_and_masks_of_sampling(tiny_model, listed):
    """Across turns, padding and truncation; and as the plain model gives them, a step alone."""
    agent = agent_of(tiny_model, listed=listed, context=16, batch_size=4)
    steps = played(agent)
    prompts = [unpack([view], 1)[0].T for view in steps.views[:, 0]]
    lengths = {prompt.size for prompt in prompts}
    assert len(steps.views) == 12 and max(lengths) == 16 and len(lengths) > 2
    now, old = agent.train().evaluate(steps), steps.columns
    torch.testing.assert_close(now.log_probs[:, 0], old["log_prob"], atol=1e-4, rtol=0)
    torch.testing.assert_close(now.features[:, 0, 0], old["value"], atol=1e-4, rtol=0)

    model = agent.command_generator.tuned.model
    tokenizer = agent.command_generator._pretrained.tokenizer
    commands = "press red button", "press green button", "press blue button", "wait", "wait now"
    allowed = [tokenizer(f"{command} </s>").input_ids for command in commands]
    for prompt, action, log_prob in zip(prompts, old["action"], old["log_prob"], strict=True):
        ids, reply, total = torch.from_numpy(prompt), action[action != UNLISTED], 0
        assert reply.tolist() in allowed or not listed
        if model.config.is_encoder_decoder:
            logits = model(ids, labels=reply[None]).logits[0]
        else:
            logits = model(torch.cat([ids[0], reply[:-1]])[None]).logits[0, -len(reply) :]
        for at, token in enumerate(reply):
            following = {each[at] for each in allowed if each[:at] == reply[:at].tolist()}
            total += logits[at, token] - logits[at, [*following] if listed else ...].logsumexp(0)
        assert total.item() == pytest.approx(log_prob.item(), abs=1e-4)


def test_commands_are_sampled_as_often_as_their_probabilities_say(tiny_llama):
    agent = agent_of(tiny_llama, batch_size=999)
    views, draws = played(agent).views[[0] * 999], np.random.default_rng(0).random((999, 5))
    with torch.no_grad():
        tokens, log_probs, _ = agent.policy.write(views, draws)
    _, firsts, counts = np.unique(tokens, axis=0, return_index=True, return_counts=True)
    assert len(counts) > 2 and counts / 999 == pytest.approx(np.exp(log_probs[firsts]), abs=0.05)


@pytest.mark.parametrize("lora", [0, 4])
def test_the_kl_term_is_from_the_base_and_leaves_the_adapter_on(tiny_llama, lora):
    agent = agent_of(tiny_llama, lora=lora, kl_weight=1)
    fresh = HubGenerator({}, tiny_llama, lora=lora, kl_weight=1)
    steps = played(agent)
    moved = agent.evaluate(steps)
    assert (moved.kl > 0).all()
    torch.testing.assert_close(moved.log_probs[:, 0], steps.columns["log_prob"], atol=1e-4, rtol=0)
    agent.command_generator.load_state_dict(fresh.state_dict())
    base = agent.evaluate(steps)
    assert base.kl.abs().max() < 1e-5
    each = torch.distributions.kl_divergence(moved.distribution(), base.distribution())
    written = (steps.columns["action"] != UNLISTED)[:, : each.shape[1]]
    torch.testing.assert_close(moved.kl[:, 0], (each * written).sum(dim=1), atol=1e-4, rtol=0)


def test_micro_batches_give_the_gradient_of_the_whole(tiny_llama):
    gradients = []
    for size in (None, 3):
        agent = agent_of(tiny_llama, TextImitation, {"micro_batch_size": size, "batch_size": 8})
        loss = agent.accumulated(played(agent, "advice"), agent._loss)
        loss.backward()
        gradients.append([loss.detach(), *(weights.grad for weights in agent.parameters())])
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    ("advantage", "rate", "least", "most"),
    [
        ("gigpo", 0.003, 0.8, 1),
        ("gigpo", 0, 0, 0.5),
        *(pytest.param(a, 0.003, 0.8, 1, marks=pytest.mark.slow) for a in ("gae", "grpo", "rloo")),
    ],
)
def test_reward_teaches_a_tiny_model(cli, tiny_llama, advantage, rate, least, most):
    options = [
        f"--model.advantage={advantage}",
        f"--model.learning_rate={rate}",
        "--model.gamma=0.5",
    ]
    options += ["--trainer.max_epochs=1", f"--collector.updates_per_epoch={12 if rate else 1}"]
    options += [f"--collector.episodes={128 if rate else 8}", f"{GENERATOR}.batch_size=128"]
    options += [
        "--model.minibatch_size=64",
        "--model.micro_batch_size=null",
        "--model.value_weight=1",
        *["--model.group_size=8"] * (advantage != "gae"),
    ]
    cli(*fit(tiny_llama, *options, "--run_dir=run"))
    cli("test", "--ckpt_path=run/checkpoints/best.ckpt", "--run_dir=run")
    assert least <= results("run")["metrics"]["test/score"] <= most
    assert results("run")["conditions"]["help"] == ["admissible_commands", "pretrained_model"]


@pytest.mark.parametrize("listed", [True, False])
def test_imitation_teaches_a_tiny_model_with_or_without_the_list(tiny_model, listed):
    learner = {"learning_rate": 0.01, "batch_size": 32}
    agent = agent_of(tiny_model, TextImitation, learner, listed=listed, lora=0, history=1)
    agent.configure_optimizers()
    played(agent, "advice", 150)
    for seed in range(100):
        agent.update({"advice": agent.streams["advice"].batch(np.random.default_rng(seed))})
    episodes = agent.play(DATA.make_env(training=False), DATA.tasks("test"))
    assert [episode.outcome["score"] for episode in episodes] == [1, 1]
    assert episodes[0].notes["prompt"][0] == episodes[0].observations[0].text


BRIEF = "--collector.updates_per_epoch=2", "--collector.episodes=8", "--model.minibatch_size=8"


@pytest.mark.parametrize(
    "option",
    [
        f"{GENERATOR}.lora=2",
        pytest.param(f"{GENERATOR}.lora=0", marks=pytest.mark.slow),
        pytest.param("--trainer.precision=bf16-mixed", marks=pytest.mark.slow),
    ],
)
def test_a_resume_is_exact(cli, tiny_llama, option):
    command = fit(tiny_llama, *BRIEF, option, "--model.micro_batch_size=3")
    cli(*command, "--trainer.max_epochs=2", "--run_dir=whole")
    cli(*command, "--trainer.max_epochs=1", "--run_dir=split")
    cli("fit", "--ckpt_path=split/checkpoints/last.ckpt", "--trainer.max_epochs=2")
    assert same(training_state("whole"), training_state("split"))


@pytest.mark.slow
def test_bf16_samples_from_the_policy_that_it_trains(cli, tiny_llama):
    options = "--trainer.precision=bf16-mixed", "--model.learning_rate=0", "--trainer.max_epochs=1"
    cli(*fit(tiny_llama, *BRIEF, *options, "--run_dir=run"))
    assert float(metric_rows("run")[0]["train/kl"]) < 1e-4


def test_a_checkpoint_holds_the_adapter_and_refuses_another_base(cli, refused):
    name = saved_model("llama", Path("base"))
    cli(*fit(name, *BRIEF, "--trainer.max_epochs=1", "--run_dir=run"))
    weights = checkpoint("run", "best")["state_dict"]
    tuned = [key for key in weights if ".tuned.weights." in key]
    assert len(tuned) == 14 and all("lora_" in key for key in tuned)
    assert weights["policy.command_generator.tuned._extra_state"]["name"] == "base"
    saved_model("llama", Path("base"), seed=1)
    assert "this adapter belongs to base" in refused(
        "test", "--ckpt_path=run/checkpoints/best.ckpt"
    )


def test_the_base_model_is_tested_with_no_checkpoint(cli, tiny_llama):
    assert "model as it is" in cli("test", *fit(tiny_llama, "--run_dir=run")[1:]).err
    assert (
        results("run")["cost"]["updates"] == 0 == len(results("run")["conditions"]["training_help"])
    )


def test_the_base_model_has_the_belief_and_the_privileged_information_of_its_updater(tiny_llama):
    options = {"data.env": "tiny_models.Lamps", "data.test_tasks": 2}
    options |= {"model.command_generator.name": tiny_llama, "model.command_generator.reply": 5}
    updater = {"class_path": "lit_rl.modules.MentionGraph", "init_args": {"sample": 4}}
    experiment = lit_rl.build("lm/reward", options | {"model.graph_updater": updater})
    assert experiment.test()["conditions"]["training_help"] == ["admissible_commands"]
    assert experiment.agent.graph_updater.get_extra_state()["lexicon"]


def test_a_model_from_the_hub_is_stored_with_its_commit(tiny_llama, monkeypatch):
    hub, commit = pytest.importorskip("huggingface_hub"), "0123456789" * 4
    cached = Path("hub/models--ours--tiny").resolve()
    shutil.copytree(tiny_llama, cached / "snapshots" / commit)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(cached.parent))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    if hasattr(files := sys.modules["transformers.utils.hub"], "TRANSFORMERS_CACHE"):
        monkeypatch.setattr(files, "TRANSFORMERS_CACHE", str(cached.parent))
        monkeypatch.setattr(files, "_is_offline_mode", True, raising=False)  # Read at its import.
    tuned = HubGenerator({}, "ours/tiny", commit).tuned
    state = tuned.get_extra_state()
    assert state["revision"] == commit
    with pytest.raises(UserError, match=f"revision {commit}"):
        tuned.set_extra_state(state | {"checksum": "other"})


def test_a_reply_ends_with_the_token_of_the_chat_template():
    transformers, name = pytest.importorskip("transformers"), saved_model("llama", Path("base"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokenizer.chat_template = (
        "{% for m in messages %}<{{ m.role }}> {{ m.content }} now {% endfor %}"
        "{% if add_generation_prompt %}<assistant>{% endif %}"
    )
    tokenizer.save_pretrained(name)
    end = tokenizer.convert_tokens_to_ids("now")
    transformers.GenerationConfig(eos_token_id=[1, end]).save_pretrained(name)
    assert Replies(Pretrained(name, None, 5, "cpu"), "", ["wait"], False).choice("wait")[1] == end


def test_a_cut_prompt_is_named_once_and_a_hub_model_ignores_its_own_penalties(tiny_llama):
    model = HubModel(tiny_llama, context=8, reply=6)
    with pytest.warns(UserWarning, match="longer than the 8 tokens") as caught:
        ids, _ = (model.ids("now " * count) for count in (20, 30))
    assert len(caught) == 1
    for _ in range(6):
        ids += [int(model.model(torch.tensor([ids])).logits[0, -1].argmax())]
    assert model("now " * 20) == model.tokenizer.decode(ids[8:], skip_special_tokens=True)


@pytest.mark.slow
def test_two_ranks_train_one_adapter(tiny_llama, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{ROOT / 'tests'}")
    ranks = "--trainer.devices=2", "--trainer.strategy=ddp", "--trainer.max_epochs=1"
    command = fit(tiny_llama, *BRIEF, *ranks, "--model.micro_batch_size=3", "--run_dir=run")
    subprocess.run([sys.executable, "-m", "lit_rl", *command], check=True, timeout=600)
    saved = checkpoint("run")
    assert saved["lit_rl"]["progress"]["episodes"] == 3 * 2 * 8
    assert all(w.any() for key, w in saved["state_dict"].items() if "lora_B" in key)


def test_at_the_last_step_it_writes_an_answer(tiny_llama):
    data = ImrcData("builtin", train_tasks=8, max_steps=1)
    generator = partial(HubGenerator, name=tiny_llama, reply=4)
    agent = TextPPO(data.spec, graph_updater=NoGraph, command_generator=generator)
    (episode,) = agent.play(data.make_env(training=False), data.tasks("test")[:1])
    assert episode.actions[0].startswith("answer ") and episode.notes["prompt"][0].endswith(
        "Answer:"
    )


def test_what_cannot_work_is_refused(tiny_llama):
    with pytest.raises(UserError, match="'press red button' has 4 tokens: raise"):
        played(agent_of(tiny_llama, reply=3))
    with pytest.raises(UserError, match="no room for a prompt"):
        agent_of(tiny_llama, context=2)
    agent = TextDQN(DATA.spec, command_generator=partial(HubGenerator, name=tiny_llama))
    with pytest.raises(UserError, match="TextImitation or TextPPO"):
        agent.play(DATA.make_env(training=False), DATA.tasks("test"))


def test_commands_that_the_tokenizer_spells_alike_are_refused(tiny_llama):
    model = Pretrained(tiny_llama, 16, 5, "cpu", None)
    with pytest.raises(UserError, match="cannot tell 'press 東' from 'press 西'"):
        Replies(model, "", ["press 東", "wait", "press 西"], is_answer=False)
