"""Real TextWorld (the `textworld` extra), always in a process of its own.

That keeps a hung story file from hanging training, and Jericho (GPL) out of our process.
"""
