"""The learners that the default classifier stacks."""
