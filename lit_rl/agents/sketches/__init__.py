"""Policy sketches: sub-policies that are learned from sketches, and masters over them."""
