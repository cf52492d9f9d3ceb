"""The loop's parts for systems whose data comes in time order."""
