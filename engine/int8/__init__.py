"""The back end for x86 processors: 8-bit weights, and a whole pass of the model in one compiled call."""
