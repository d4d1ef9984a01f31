"""The rules, the proofs and calibrators that outcomes build, and routing by them."""
