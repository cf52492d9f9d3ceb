"""Studies: what adapting at each step of a history would have done, and replays of policies over that."""
