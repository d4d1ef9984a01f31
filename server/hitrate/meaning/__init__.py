"""What free-text answers mean: whether they agree, match a reference, hedge or abstain. It stores nothing."""
