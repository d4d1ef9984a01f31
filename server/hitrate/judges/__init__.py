"""The models that choose. `registry.Judges` builds them, and `protocol.Judge` is all that a caller sees."""
