"""Speed, side by side with bare baselines and with Arize Phoenix: python -m benchmarks.speed --help"""
