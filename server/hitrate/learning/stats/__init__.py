"""The mathematics of the learned judge: arrays in, numbers out."""
