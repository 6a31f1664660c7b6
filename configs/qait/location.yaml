# Where is it? Our agent, from the question and the text alone.
extends: _searcher.yaml
data:
  init_args: {questions: location}
