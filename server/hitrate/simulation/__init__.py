"""Running labelled cases through a judge and the policy, to see what they would automate."""
