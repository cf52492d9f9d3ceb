"""The Ray Serve application that clients talk to."""
