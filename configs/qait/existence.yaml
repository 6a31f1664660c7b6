# Is there such a thing? Our agent, from the question and the text alone.
extends: _searcher.yaml
data:
  init_args: {questions: existence}
