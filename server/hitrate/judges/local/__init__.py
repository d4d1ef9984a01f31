"""Models that run in this process, with Transformers. Only `engine` and `passes` import PyTorch."""
