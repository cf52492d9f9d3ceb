"""Backfills and replays of such systems."""
