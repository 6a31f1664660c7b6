import pytest
from tiny_models import saved_model


@pytest.fixture(scope="session", params=["gpt2", "llama", "t5"])
def tiny_model(request, tmp_path_factory):
    """Learned positions; rotary ones, with a chat template; and an encoder with a decoder."""
    return saved_model(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    return saved_model("llama", tmp_path_factory.mktemp("tiny-llama"))
