"""What following a simulator would cost under the buyer's own rule, and whom."""
