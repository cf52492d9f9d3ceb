"""The sidecar: monitor, analyze, plan, execute and gate, for any kind of system."""
