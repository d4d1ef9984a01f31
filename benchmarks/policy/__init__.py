"""How the policy behaves, on simulated streams and on real answers."""
